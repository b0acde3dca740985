// Reading an input whole, and describing what came of it as text that a test can compare.
#pragma once

#include "formats/read/reader.h"
#include "tests/support/scratch.h"

typedef struct {
    // "FORMAT HEADINGS | ROW; ROW | ROW" with a bar before each frame; NULL if it was refused. A
    // heading is the name, or "_" for none, with "$" after it for text. A missing cell is "?".
    const char *content;
    const char *said; // the warnings, then any error
} Reading;

// These take over the source.
Reading reading_of(Source *source);
Reading reading_with(Source *source, ReadOptions options);
Series *series_of(Source *source, ReadOptions context);

// Check that the input reads the same from memory, gzip-compressed, and through a slow pipe.
// `said` is part of a message, or NULL where there must be none; `content` is NULL for a refusal.
void check_reading(Bytes input, const char *content, const char *said);
void check_reading_with(ReadOptions options, const char *input, const char *content,
                        const char *said);

typedef struct {
    const char *input, *content, *said;
} ReadingCase;

void check_readings(const ReadingCase *cases, size_t count);

Source *source_of(Bytes bytes);
Bytes gzip_of(Bytes bytes);

// The bytes arrive `step` at a time. With `stays_open`, the end never comes.
Source *source_of_pipe(Bytes bytes, size_t step, bool stays_open);

// The next frame with all its columns, or NULL after the last.
Table *frame_of(Series *series, uint64_t frame);
double cell_of(const Table *table, uint64_t row, size_t column);

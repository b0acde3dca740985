// The registry of input formats: telling them from their content, and opening them.
#pragma once

#include "formats/io/source.h"
#include "formats/read/options.h"
#include "formats/read/series.h"

// Whether the source is in the reader's format. Consumes nothing, and waits for no more of a pipe
// than its first frame.
typedef bool ReaderProbe(Source *source, const ReadOptions *options, bool *matches, Error *error);
// Takes over the source, even when it fails.
typedef Series *ReaderOpen(Source *source, ReadOptions options, Error *error);

// How a source is prepared for a reader. Each form includes those before it.
typedef enum {
    FORM_BYTES,
    FORM_TEXT,  // in UTF-8
    FORM_LINES, // which end in line feeds
} InputForm;

typedef struct {
    const char *name;       // as --input-format spells it
    const char *aliases;    // further names, separated by spaces
    const char *extensions; // likewise; they improve messages, and never choose the reader
    InputForm form;
    ReaderProbe *probe;
    ReaderOpen *open_series; // for reader_open()
    FormatDefaults defaults;
} Reader;

// The readers in the order of their probes, then NULL.
const Reader *reader_at(size_t index);

// "npy, json, ... or table"
typedef struct {
    char text[256];
} ReaderNames;
ReaderNames reader_names(void);

// The last reader of that name. Any other name is a usage error that lists them.
const Reader *reader_named(const char *format, Error *error) MUST_CHECK;

// The first reader whose probe matches. Where the options name a format, only the readers of that
// name count, and the last needs no probe. Prepares the source for it, and consumes nothing.
const Reader *reader_choose(Source *source, ReadOptions options, Error *error) MUST_CHECK;

// A scene is more than a series, so scenes/ reads it from the source.
static inline bool reader_is_for_scenes(const Reader *reader) {
    return !reader->open_series;
}

// Opens any other format, and puts its name and defaults in the schema. Takes over the source, even
// when it fails.
Series *reader_open(const Reader *reader, Source *source, ReadOptions options,
                    Error *error) MUST_CHECK;

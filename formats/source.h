// The bytes of an input, whether it is a file, a pipe or gzip-compressed.
//
// A reader looks at a window that starts at its position, asks for more, and consumes what it has
// parsed. A plain file is mapped, so its window holds the whole rest of the file from the start.
#pragma once

#include <stddef.h>

#include "kernels/core/error.h"

typedef struct Source Source;

typedef struct {
    const char *data; // not terminated
    size_t size;
} Bytes;

// "-" is standard input.
Source *source_open(const char *path, Error *error);
// Borrows `bytes`, which must outlive the source.
Source *source_from_memory(const char *name, Bytes bytes, Error *error);
void source_close(Source *source);

// What messages call this input.
const char *source_name(const Source *source);

Bytes source_window(const Source *source);

// Grows the window to at least `size` bytes, or to the end of the input. It waits for no more than
// that, so a pipe is read as it arrives. Earlier windows become invalid.
bool source_extend(Source *source, size_t size, Error *error) MUST_CHECK;

// Whether the window reaches the end of the input.
bool source_is_complete(const Source *source);

// Moves the position on, and lets go of the memory behind it.
void source_consume(Source *source, size_t size);

// False for a pipe.
bool source_can_rewind(const Source *source);
bool source_rewind(Source *source, Error *error) MUST_CHECK;

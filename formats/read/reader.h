// The input formats: telling them from their content, and opening them.
#pragma once

#include "formats/io/source.h"
#include "formats/read/series.h"
#include "kernels/core/pool.h"

// Any pointer may be NULL. What they point to must outlive the series.
typedef struct {
    const char *format; // NULL tells it from the content
    bool strict;        // a row that would be skipped is an error
    Pool *pool;
    const Reporter *reporter;
} ReadOptions;

typedef struct {
    const char *name; // as --input-format spells it
    // Takes over the source, even when it fails. NULL for "json": a scene is more than a series,
    // and scenes/ opens it.
    Series *(*open)(Source *source, ReadOptions context, Error *error);
} Reader;

// The reader of that name. Any other name is a usage error that lists them.
const Reader *reader_named(const char *format, Error *error) MUST_CHECK;

// The reader named `format` or, for NULL, the one that the first bytes call for. Consumes nothing,
// and waits for no more of a pipe than its first frame.
const Reader *reader_choose(Source *source, const char *format, Error *error) MUST_CHECK;

// For readers: the part of a series that comes from its source.
#pragma once

#include "formats/io/source.h"
#include "formats/read/series.h"
#include "kernels/core/memory.h"

// A zeroed block that starts with a Series, which has the functions of `methods`. Closes the source
// if it fails.
static inline void *series_create(size_t size, const Series *methods, Source *source,
                                  Error *error) {
    Series *series = memory_zeroed(1, size, error);
    if (!series) {
        source_close(source);
        return NULL;
    }
    *series = *methods;
    series->name = source_name(source);
    return series;
}

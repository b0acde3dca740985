#include "kernels/core/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static bool out_of_memory(size_t count, size_t size, Error *error) {
    return error_set(error, "out of memory: could not allocate %.1f MB",
                     (double)count * (double)size / 1e6);
}

static bool fits(size_t count, size_t size) {
    return size == 0 || count <= (SIZE_MAX / 4) / size;
}

void *memory_zeroed(size_t count, size_t size, Error *error) {
    void *block = fits(count, size) ? calloc(MAX_OF(count * size, 1), 1) : NULL;
    if (!block)
        out_of_memory(count, size, error);
    return block;
}

void *memory_bulk(size_t count, size_t size, Error *error) {
    const size_t alignment = count * size >= HUGE_PAGE / 2 ? HUGE_PAGE : CACHE_LINE;
    const size_t bytes = ROUND_UP(MAX_OF(count * size, 1), alignment);
    void *block = fits(count, size) ? aligned_alloc(alignment, bytes) : NULL;
    if (!block)
        out_of_memory(count, size, error);
    else if (alignment == HUGE_PAGE)
        (void)madvise(block, bytes, MADV_HUGEPAGE); // only a hint
    return block;
}

bool memory_reserve(void *array_address, size_t *capacity, size_t needed, size_t size,
                    Error *error) {
    if (needed <= *capacity)
        return true;
    const size_t grown = MAX_OF(needed, *capacity + *capacity / 2 + 8);
    void *array = NULL;
    memcpy(&array, array_address, sizeof array);
    array = fits(grown, size) ? realloc(array, grown * size) : NULL;
    if (!array)
        return out_of_memory(grown, size, error);
    memcpy(array_address, &array, sizeof array);
    *capacity = grown;
    return true;
}

char *memory_text(const char *text, size_t length, Error *error) {
    char *copy = memory_zeroed(length + 1, 1, error);
    if (copy && length > 0)
        memcpy(copy, text, length);
    return copy;
}

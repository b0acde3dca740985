// A borrowed range of bytes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *data; // not terminated
    size_t size;
} Bytes;

static inline Bytes bytes_of(const char *text) {
    return (Bytes){text, strlen(text)};
}

static inline Bytes bytes_between(const char *start, const char *end) {
    return (Bytes){start, (size_t)(end - start)};
}

static inline const char *bytes_end(Bytes bytes) {
    return bytes.data + bytes.size;
}

// All but the first `count`.
static inline Bytes bytes_after(Bytes bytes, size_t count) {
    return (Bytes){bytes.data + count, bytes.size - count};
}

static inline bool bytes_start_with(Bytes bytes, const char *prefix) {
    return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

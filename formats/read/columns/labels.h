// Distinct texts, numbered in order of first appearance. All zeros is an empty set.
#pragma once

#include <stdint.h>

#include "formats/io/bytes.h"
#include "kernels/core/error.h"

typedef struct LabelBlock LabelBlock;

typedef struct {
    const char **texts; // terminated, valid UTF-8
    size_t count, capacity;
    uint32_t *slots; // a hash table of 1 + the index into `texts`
    size_t slot_count;
    LabelBlock *blocks;
} Labels;

bool labels_find(const Labels *labels, Bytes text, uint32_t *index);

// Finds `text`, adding a copy if it is new. A zero byte ends it.
bool labels_index(Labels *labels, Bytes text, uint32_t *index, Error *error) MUST_CHECK;

// Leaves an empty set.
void labels_free(Labels *labels);

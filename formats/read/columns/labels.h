// Distinct texts, numbered in order of first appearance. All zeros is an empty set.
#pragma once

#include <stdint.h>

#include "formats/io/decoder.h"

typedef struct LabelBlock LabelBlock;

typedef struct {
    const char **texts; // terminated
    size_t count, capacity;
    uint32_t *slots; // a hash table of 1 + the index into `texts`
    size_t slot_count;
    LabelBlock *blocks;
    Decoder *decoder; // opened for the first text that is not UTF-8
} Labels;

bool labels_find(const Labels *labels, Bytes text, uint32_t *index);

// Finds `text`, adding a copy in UTF-8 if it is new. A zero byte ends it.
bool labels_index(Labels *labels, Bytes text, uint32_t *index, Error *error) MUST_CHECK;

// The same, but a text that is not UTF-8 stays as it is. Converting is slow, so cells are gathered
// this way, and only the distinct ones are converted later.
bool labels_index_raw(Labels *labels, Bytes text, uint32_t *index, Error *error) MUST_CHECK;

// The texts as Table.labels() gives them for a column of text, so never NULL.
const char *const *labels_list(const Labels *labels, size_t *count);

// Leaves an empty set.
void labels_free(Labels *labels);

#include "formats/read/columns/labels.h"

#include <stdlib.h>

#include "formats/io/encoding.h"
#include "formats/io/utf8.h"
#include "kernels/core/memory.h"

enum { FIRST_SLOTS = 32, FIRST_BLOCK = 256, LARGEST_BLOCK = 1 << 20 };

struct LabelBlock {
    LabelBlock *previous;
    size_t used, size;
    char text[];
};

// FNV-1a, folded because the table uses the low bits.
static size_t hash_of(Bytes text) {
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < text.size; i++)
        hash = (hash ^ (uint8_t)text.data[i]) * UINT64_C(0x100000001B3);
    return hash ^ hash >> 32;
}

static bool is_label(const char *label, Bytes text) {
    size_t same = 0;
    while (same < text.size && label[same] != '\0' && label[same] == text.data[same])
        same++;
    return same == text.size && label[same] == '\0';
}

// The slot that holds `text`, or the empty one where it belongs.
static uint32_t *find_slot(const Labels *labels, Bytes text) {
    for (size_t at = hash_of(text);; at++) {
        uint32_t *slot = &labels->slots[at & (labels->slot_count - 1)];
        if (*slot == 0 || is_label(labels->texts[*slot - 1], text))
            return slot;
    }
}

static bool grow_slots(Labels *labels, Error *error) {
    const size_t slot_count = MAX_OF(labels->slot_count * 2, FIRST_SLOTS);
    uint32_t *slots = memory_zeroed(slot_count, sizeof *slots, error);
    if (!slots)
        return false;
    free(labels->slots);
    labels->slots = slots;
    labels->slot_count = slot_count;
    for (size_t i = 0; i < labels->count; i++)
        *find_slot(labels, bytes_of(labels->texts[i])) = (uint32_t)(i + 1);
    return true;
}

static const char *store_text(Labels *labels, Bytes text, Error *error) {
    LabelBlock *block = labels->blocks;
    if (!block || block->size - block->used <= text.size) {
        const size_t usual = block ? MIN_OF(block->size * 2, LARGEST_BLOCK) : FIRST_BLOCK;
        const size_t size = MAX_OF(usual, text.size + 1);
        block = memory_zeroed(1, sizeof *block + size, error);
        if (!block)
            return NULL;
        block->previous = labels->blocks;
        block->size = size;
        labels->blocks = block;
    }
    const char *copy = memcpy(block->text + block->used, text.data, text.size);
    block->used += text.size + 1;
    return copy;
}

static bool find_or_add(Labels *labels, Bytes text, uint32_t *index, Error *error) {
    if (labels->count >= labels->slot_count / 2 && !grow_slots(labels, error))
        return false;
    uint32_t *slot = find_slot(labels, text);
    if (*slot == 0) {
        const char *copy = store_text(labels, text, error);
        if (!copy || !memory_reserve((void *)&labels->texts, &labels->capacity, labels->count + 1,
                                     sizeof *labels->texts, error))
            return false;
        labels->texts[labels->count++] = copy;
        *slot = (uint32_t)labels->count;
    }
    *index = *slot - 1;
    return true;
}

bool labels_find(const Labels *labels, Bytes text, uint32_t *index) {
    const uint32_t known = labels->count > 0 ? *find_slot(labels, text) : 0;
    *index = known - 1;
    return known > 0;
}

bool labels_index_raw(Labels *labels, Bytes text, uint32_t *index, Error *error) {
    return labels_find(labels, text, index) ||
           find_or_add(labels, (Bytes){text.data, strnlen(text.data, text.size)}, index, error);
}

bool labels_index(Labels *labels, Bytes text, uint32_t *index, Error *error) {
    if (labels_find(labels, text, index))
        return true;
    text.size = strnlen(text.data, text.size);
    if (utf8_is_valid(text))
        return find_or_add(labels, text, index, error);
    char *clean = utf8_copy_with(&labels->decoder, text, error);
    const bool ok = clean && find_or_add(labels, bytes_of(clean), index, error);
    free(clean);
    return ok;
}

const char *const *labels_list(const Labels *labels, size_t *count) {
    static const char *const NONE[] = {NULL};
    *count = labels->count;
    return labels->texts ? labels->texts : NONE;
}

void labels_free(Labels *labels) {
    while (labels->blocks) {
        LabelBlock *previous = labels->blocks->previous;
        free(labels->blocks);
        labels->blocks = previous;
    }
    if (labels->decoder)
        labels->decoder->close(labels->decoder);
    free((void *)labels->texts);
    free(labels->slots);
    *labels = (Labels){0};
}

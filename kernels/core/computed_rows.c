#include "kernels/core/computed_rows.h"

#include "kernels/core/vectors.h"

typedef struct {
    size_t word;
    uint64_t bits; // of that word, without those of earlier rows
} KeptPlace;

SHARED_INLINE KeptPlace find_kept(const KeptRows *kept, uint64_t index) {
    size_t group = 0;
    for (size_t left = kept->group_count; left > 1; left -= left / 2)
        group += kept->before[group + left / 2] <= index ? left / 2 : 0;
    uint64_t passed = kept->before[group];
    size_t word = group * KEPT_GROUP_WORDS;
    while (passed + (uint64_t)__builtin_popcountll(kept->words[word]) <= index)
        passed += (uint64_t)__builtin_popcountll(kept->words[word++]);
    uint64_t bits = kept->words[word];
    for (; passed < index; passed++)
        bits &= bits - 1;
    return (KeptPlace){word, bits};
}

uint64_t kept_row(const KeptRows *kept, uint64_t index) {
    if (!kept->words)
        return index;
    const KeptPlace place = find_kept(kept, index);
    return place.word * KEPT_WORD_ROWS + (uint64_t)__builtin_ctzll(place.bits);
}

typedef struct {
    const KeptRows *kept;
    uint64_t first;
    size_t count;
    uint32_t *rows;
} ListJob;

// Rows are written a batch at a time, past the last of a word's, so that the loop's end is seldom
// mispredicted.
SHARED_INLINE void list_kept(const ListJob *job) {
    enum { BATCH = 8 };
    const uint64_t last_bit = UINT64_C(1) << (KEPT_WORD_ROWS - 1);
    KeptPlace place = find_kept(job->kept, job->first);
    for (size_t done = 0;; place.bits = job->kept->words[++place.word]) {
        const uint32_t base = (uint32_t)(place.word * KEPT_WORD_ROWS);
        uint32_t *rows = job->rows + done;
        done += (size_t)__builtin_popcountll(place.bits);
        for (uint64_t bits = place.bits; bits != 0; rows += BATCH) {
            UNROLL(8)
            for (int i = 0; i < BATCH; i++, bits &= bits - 1)
                rows[i] = base + (uint32_t)__builtin_ctzll(bits | last_bit);
        }
        if (done >= job->count)
            return;
    }
}
VECTOR_VARIANTS(LIST_KEPT, list_kept);

void kept_rows_list(const KeptRows *kept, uint64_t first, size_t count, uint32_t *rows) {
    if (count > 0)
        LIST_KEPT[vectors_widest()](&(ListJob){kept, first, count, rows});
}

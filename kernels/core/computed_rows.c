#include "kernels/core/computed_rows.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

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

static double *pick_word(uint64_t bits, const double *restrict cells, double *restrict picked) {
    for (; bits != 0; bits &= bits - 1)
        *picked++ = cells[__builtin_ctzll(bits)];
    return picked;
}

#ifdef __x86_64__
// No compiler finds this instruction by itself.
FOR_AVX512 static double *pick_word_avx512(uint64_t bits, const double *cells, double *picked) {
    enum { LANES = 8 };
    UNROLL(8)
    for (int i = 0; i < KEPT_WORD_ROWS; i += LANES) {
        const __mmask8 lanes = (__mmask8)(bits >> i);
        const int count = __builtin_popcount(lanes);
        _mm512_mask_storeu_pd(picked, (__mmask8)((1U << count) - 1),
                              _mm512_maskz_compress_pd(lanes, _mm512_loadu_pd(cells + i)));
        picked += count;
    }
    return picked;
}
#else
#define pick_word_avx512 pick_word
#endif

size_t kept_cells_pick(const KeptRows *kept, uint64_t first, uint64_t end, const double *cells,
                       double *picked) {
    const bool has_avx512 = vectors_widest() == VECTORS_AVX512;
    double *next = picked;
    for (uint64_t row = first - first % KEPT_WORD_ROWS; row < end; row += KEPT_WORD_ROWS) {
        uint64_t bits = kept->words[row / KEPT_WORD_ROWS];
        bits &= row < first ? UINT64_MAX << (first - row) : UINT64_MAX;
        bits &= end - row < KEPT_WORD_ROWS ? (UINT64_C(1) << (end - row)) - 1 : UINT64_MAX;
        next = has_avx512 ? pick_word_avx512(bits, cells, next) : pick_word(bits, cells, next);
        cells += KEPT_WORD_ROWS;
    }
    return (size_t)(next - picked);
}

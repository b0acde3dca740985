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

typedef struct {
    const KeptRows *kept;
    uint64_t row; // first among those kept, and then in the source
} FindJob;

SHARED_INLINE void find_row(FindJob *job) {
    const KeptPlace place = find_kept(job->kept, job->row);
    job->row = place.word * KEPT_WORD_ROWS + (uint64_t)__builtin_ctzll(place.bits);
}
VECTOR_VARIANTS(FIND_ROW, find_row); // for the instructions that count bits

uint64_t kept_row(const KeptRows *kept, uint64_t index) {
    FindJob job = {kept, index};
    if (kept->words)
        FIND_ROW[vectors_widest()](&job);
    return job.row;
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
// It writes up to four cells past those that it picks, so as many must follow.
FOR_AVX2 static double *pick_word_avx2(uint64_t bits, const double *cells, double *picked) {
    enum { LANES = 4 };
    // For each choice of lanes, the halves of their doubles.
    _Alignas(32) static const int32_t HALVES[1 << LANES][2 * LANES] = {{0},
                                                                       {0, 1},
                                                                       {2, 3},
                                                                       {0, 1, 2, 3},
                                                                       {4, 5},
                                                                       {0, 1, 4, 5},
                                                                       {2, 3, 4, 5},
                                                                       {0, 1, 2, 3, 4, 5},
                                                                       {6, 7},
                                                                       {0, 1, 6, 7},
                                                                       {2, 3, 6, 7},
                                                                       {0, 1, 2, 3, 6, 7},
                                                                       {4, 5, 6, 7},
                                                                       {0, 1, 4, 5, 6, 7},
                                                                       {2, 3, 4, 5, 6, 7},
                                                                       {0, 1, 2, 3, 4, 5, 6, 7}};
    UNROLL(16)
    for (int i = 0; i < KEPT_WORD_ROWS; i += LANES) {
        const unsigned lanes = bits >> i & ((1U << LANES) - 1);
        _mm256_storeu_ps((float *)picked, _mm256_permutevar8x32_ps(
                                              _mm256_loadu_ps((const float *)(cells + i)),
                                              _mm256_load_si256((const __m256i *)HALVES[lanes])));
        picked += __builtin_popcount(lanes);
    }
    return picked;
}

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
#define pick_word_avx2 pick_word
#define pick_word_avx512 pick_word
#endif

// The bits of the word that starts at `row`, without those outside [first, end).
static uint64_t bits_within(const KeptRows *kept, uint64_t row, uint64_t first, uint64_t end) {
    uint64_t bits = row < end ? kept->words[row / KEPT_WORD_ROWS] : 0;
    bits &= row < first ? UINT64_MAX << (first - row) : UINT64_MAX;
    return end - row < KEPT_WORD_ROWS ? bits & ((UINT64_C(1) << (end - row)) - 1) : bits;
}

static bool has_four_bits(uint64_t bits) {
    bits &= bits - 1;
    bits &= bits - 1;
    return (bits & (bits - 1)) != 0;
}

size_t kept_cells_pick(const KeptRows *kept, uint64_t first, uint64_t end, const double *cells,
                       double *picked) {
    const Vectors vectors = vectors_widest();
    double *next = picked;
    uint64_t row = first - first % KEPT_WORD_ROWS, bits = bits_within(kept, row, first, end);
    for (; row < end; row += KEPT_WORD_ROWS, cells += KEPT_WORD_ROWS) {
        const uint64_t following = bits_within(kept, row + KEPT_WORD_ROWS, first, end);
        next = vectors == VECTORS_AVX512 ? pick_word_avx512(bits, cells, next)
               : vectors == VECTORS_AVX2 && has_four_bits(following)
                   ? pick_word_avx2(bits, cells, next)
                   : pick_word(bits, cells, next);
        bits = following;
    }
    return (size_t)(next - picked);
}

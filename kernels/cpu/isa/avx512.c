#include "kernels/cpu/isa.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

#include "kernels/cpu/isa/target.h"

BEGIN_TARGET(AVX512_FEATURES)

enum { LANE_COUNT = 16 };
#define UNROLLED _Pragma("GCC unroll 16")
#include "kernels/cpu/isa/lanes_vector.h"

typedef __mmask16 LaneMask;

LANES_INLINE Lanes lanes_fma(Lanes a, Lanes b, Lanes c) {
    return _mm512_fmadd_ps(a, b, c);
}

LANES_INLINE Lanes lanes_min(Lanes a, Lanes b) {
    return _mm512_min_ps(a, b);
}

LANES_INLINE Lanes lanes_max(Lanes a, Lanes b) {
    return _mm512_max_ps(a, b);
}

LANES_INLINE LaneMask lanes_at_most(Lanes a, Lanes b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

LANES_INLINE Lanes lanes_keep(LaneMask mask, Lanes a) {
    return _mm512_maskz_mov_ps(mask, a);
}

LANES_INLINE unsigned lane_mask_bits(LaneMask mask) {
    return mask;
}

LANES_INLINE Lanes lanes_even(Lanes a, Lanes b) {
    const LaneInts from = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return _mm512_permutex2var_ps(a, (__m512i)from, b);
}

LANES_INLINE Lanes lanes_odd(Lanes a, Lanes b) {
    const LaneInts from = {1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31};
    return _mm512_permutex2var_ps(a, (__m512i)from, b);
}

LANES_INLINE size_t first_block(BlockSet blocks) {
    return _tzcnt_u64(blocks);
}

LANES_INLINE LaneWords words_drop_alpha(LaneWords words) {
    const __m512i order = _mm512_set4_epi32(0, 0x0E0D0C0A, 0x09080605, 0x04020100);
    return (LaneWords)_mm512_shuffle_epi8((__m512i)words, order);
}

#include "kernels/cpu/isa/body.h"

END_TARGET

const InstructionSet AVX512_SET = {"avx512", LANE_COUNT, VECTORS_AVX512, locate,      blank,
                                   paint,    finish,     locate_points,  paint_pages, paint_plane};
#endif

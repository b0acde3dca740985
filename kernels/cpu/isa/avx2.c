#include "kernels/cpu/isa.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

#include "kernels/cpu/isa/target.h"

BEGIN_TARGET(AVX2_FEATURES)

enum { LANE_COUNT = 8 };
#define UNROLLED _Pragma("GCC unroll 16")
#include "kernels/cpu/isa/lanes_vector.h"

typedef LaneInts LaneMask;

LANES_INLINE Lanes lanes_fma(Lanes a, Lanes b, Lanes c) {
    return _mm256_fmadd_ps(a, b, c);
}

LANES_INLINE Lanes lanes_min(Lanes a, Lanes b) {
    return _mm256_min_ps(a, b);
}

LANES_INLINE Lanes lanes_max(Lanes a, Lanes b) {
    return _mm256_max_ps(a, b);
}

LANES_INLINE LaneMask lanes_at_most(Lanes a, Lanes b) {
    return a <= b;
}

LANES_INLINE Lanes lanes_keep(LaneMask mask, Lanes a) {
    return (Lanes)(mask & (LaneInts)a);
}

LANES_INLINE unsigned lane_mask_bits(LaneMask mask) {
    return (unsigned)_mm256_movemask_ps((Lanes)mask);
}

LANES_INLINE Lanes lanes_even(Lanes a, Lanes b) {
    return (Lanes)_mm256_permute4x64_pd((__m256d)_mm256_shuffle_ps(a, b, 0x88), 0xD8);
}

LANES_INLINE Lanes lanes_odd(Lanes a, Lanes b) {
    return (Lanes)_mm256_permute4x64_pd((__m256d)_mm256_shuffle_ps(a, b, 0xDD), 0xD8);
}

LANES_INLINE size_t first_block(BlockSet blocks) {
    return _tzcnt_u64(blocks);
}

LANES_INLINE LaneWords words_drop_alpha(LaneWords words) {
    const __m128i order = _mm_set_epi32(0, 0x0E0D0C0A, 0x09080605, 0x04020100);
    return (LaneWords)_mm256_shuffle_epi8((__m256i)words, _mm256_broadcastsi128_si256(order));
}

#include "kernels/cpu/isa/body.h"

END_TARGET

const InstructionSet AVX2_SET = {"avx2", LANE_COUNT, VECTORS_AVX2,  locate,      blank,
                                 paint,  finish,     locate_points, paint_pages, paint_plane};
#endif

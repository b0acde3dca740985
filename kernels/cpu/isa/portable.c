// Four lanes in plain C, which the compiler turns into NEON, SSE2 or whatever there is.
#include "kernels/cpu/isa.h"

enum { LANE_COUNT = 4 };
#define UNROLLED // it would multiply the code by four
#include "kernels/cpu/isa/lanes_vector.h"

typedef LaneInts LaneMask;

LANES_INLINE Lanes lanes_select(LaneMask mask, Lanes a, Lanes b) {
    return (Lanes)((mask & (LaneInts)a) | (~mask & (LaneInts)b));
}

// A library call on x86 processors older than FMA: slow, but it rounds as the others do.
LANES_INLINE Lanes lanes_fma(Lanes a, Lanes b, Lanes c) {
    return (Lanes){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                   fmaf(a[3], b[3], c[3])};
}

LANES_INLINE Lanes lanes_min(Lanes a, Lanes b) {
    return lanes_select(a < b, a, b);
}

LANES_INLINE Lanes lanes_max(Lanes a, Lanes b) {
    return lanes_select(a > b, a, b);
}

LANES_INLINE LaneMask lanes_at_most(Lanes a, Lanes b) {
    return a <= b;
}

LANES_INLINE Lanes lanes_keep(LaneMask mask, Lanes a) {
    return lanes_select(mask, a, lanes_all(0));
}

LANES_INLINE unsigned lane_mask_bits(LaneMask mask) {
    const LaneInts bits = mask & (LaneInts){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}

LANES_INLINE Lanes lanes_even(Lanes a, Lanes b) {
    return (Lanes){a[0], a[2], b[0], b[2]};
}

LANES_INLINE Lanes lanes_odd(Lanes a, Lanes b) {
    return (Lanes){a[1], a[3], b[1], b[3]};
}

LANES_INLINE size_t first_block(BlockSet blocks) {
    return (size_t)__builtin_ctzll(blocks | UINT64_C(1) << (TILE_BLOCKS - 1));
}

LANES_INLINE LaneWords words_drop_alpha(LaneWords words) {
    const LaneWords rgb = words & 0xFFFFFF;
    return (LaneWords){rgb[0] | rgb[1] << 24, rgb[1] >> 8 | rgb[2] << 16,
                       rgb[2] >> 16 | rgb[3] << 8, 0};
}

#include "kernels/cpu/isa/body.h"

const InstructionSet PORTABLE_SET = {"portable",  LANE_COUNT, VECTORS_PORTABLE, locate,
                                     blank,       paint,      finish,           locate_points,
                                     paint_pages, paint_plane};

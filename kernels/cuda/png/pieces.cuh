// A thread's view of a strip: pieces of 32 filtered bytes, and the runs that pass through them.
#pragma once

#include "kernels/cuda/png/strips.cuh"
#include "kernels/cuda/warp.cuh"

constexpr int PIECE_WORDS = PIECE_BYTES / sizeof(uint32_t);
// A strip's last row may begin just short of STRIP_BYTES, and each row may end in a short piece.
constexpr int MOST_PIECES = (STRIP_BYTES + IMAGE_MAX_SIDE * 4) / PIECE_BYTES + STRIP_MOST_ROWS + 1;
// A warp finds the runs in so many pieces. Its outer lanes only supply their margins.
constexpr int WARP_PIECES = WARP - 2;

struct DeviceStrip {
    const uint8_t *pixels;
    uint32_t stride, channels, row_bytes, rows;
    bool is_top;
    Filter filter;
    uint32_t pieces_across, pieces;
    PieceRuns *runs;
    // In shared memory: a word for each WARP_PIECES, with a bit for each that is not all in a run.
    uint32_t *is_broken;
};

struct PiecePlace {
    uint32_t row, column; // in bytes
    uint32_t size;

    __device__ uint32_t byte_mask() const {
        return ALL_LANES >> (PIECE_BYTES - size);
    }
};

__device__ inline PiecePlace piece_place(const DeviceStrip &strip, uint32_t piece) {
    const uint32_t row = piece / strip.pieces_across;
    const uint32_t column = (piece - row * strip.pieces_across) * PIECE_BYTES;
    return {row, column, min(strip.row_bytes - column, uint32_t{PIECE_BYTES})};
}

// Past the end of a row, the bytes are arbitrary.
struct PieceBytes {
    uint32_t words[PIECE_WORDS];

    __device__ uint32_t at(int i) const {
        return __byte_perm(words[i / 4], 0, 0x4440 + i % 4);
    }
};

// Loads some bytes from `offset` in a row, and those that the filter takes from them.
template <typename Words>
__device__ inline void load_with_above(const DeviceStrip &strip, uint32_t row, uint32_t offset,
                                       Words &here, Words &above) {
    const uint8_t *bytes = strip.pixels + (row * strip.stride + offset);
    here = __ldg(reinterpret_cast<const Words *>(bytes));
    const bool has_above = strip.filter == FILTER_UP && (row > 0 || !strip.is_top);
    above = has_above ? __ldg(reinterpret_cast<const Words *>(bytes - strip.stride)) : Words{};
}

__device__ inline PieceBytes piece_filtered(const DeviceStrip &strip, PiecePlace place) {
    uint4 a, b, above_a, above_b;
    load_with_above(strip, place.row, place.column, a, above_a);
    load_with_above(strip, place.row, place.column + uint32_t{sizeof a}, b, above_b);
    return {{__vsub4(a.x, above_a.x), __vsub4(a.y, above_a.y), __vsub4(a.z, above_a.z),
             __vsub4(a.w, above_a.w), __vsub4(b.x, above_b.x), __vsub4(b.y, above_b.y),
             __vsub4(b.z, above_b.z), __vsub4(b.w, above_b.w)}};
}

// Whether each byte equals the one a pixel before it in its row, and the one just before it.
struct PieceEquals {
    uint32_t repeats, equals;
};

__device__ inline PieceEquals piece_compare(const DeviceStrip &strip, PiecePlace place,
                                            const PieceBytes &bytes) {
    uint32_t here = 0, above = 0;
    if (place.column > 0)
        load_with_above(strip, place.row, place.column - uint32_t{sizeof here}, here, above);
    uint32_t before = __vsub4(here, above);
    PieceEquals found = {};
#pragma unroll
    for (int i = 0; i < PIECE_WORDS; before = bytes.words[i++]) {
        const auto equal_to_earlier = [&](uint32_t distance) {
            const uint32_t earlier = __funnelshift_r(before, bytes.words[i], 32 - 8 * distance);
            return equal_bytes(bytes.words[i], earlier) << 4 * i;
        };
        found.repeats |= equal_to_earlier(strip.channels);
        found.equals |= equal_to_earlier(1);
    }
    found.repeats &= place.byte_mask() & ALL_LANES << (place.column == 0 ? strip.channels : 0);
    return found;
}

// All lanes call this, with consecutive pieces. The result is wrong in the outer two.
__device__ inline PieceRuns piece_runs(PieceEquals found, uint32_t byte_mask, uint32_t channels) {
    constexpr int MARGIN = 16;
    static_assert(MARGIN > RUN_MARGIN);
    const auto with_margins = [](uint32_t bits) {
        return __shfl_up_sync(ALL_LANES, bits, 1) >> (32 - MARGIN) | uint64_t{bits} << MARGIN |
               uint64_t{__shfl_down_sync(ALL_LANES, bits, 1)} << (32 + MARGIN);
    };
    const auto own = [](uint64_t bits) { return static_cast<uint32_t>(bits >> MARGIN); };
    const uint64_t after_equals = bits_after_equals(with_margins(found.equals), channels);
    const uint64_t in_runs =
        bits_extended(bits_in_runs(with_margins(found.repeats)), after_equals, channels);
    const uint32_t ends = own(in_runs & ~(in_runs >> 1));
    return {~own(in_runs) & byte_mask, own(in_runs), ends, ends & own(after_equals)};
}

// The highest bit below `limit` in an array of words, or -1.
__device__ inline int last_bit_below(const uint32_t *words, uint32_t limit) {
    int word = static_cast<int>(limit / 32);
    uint32_t bits = words[word] & ((1U << limit % 32) - 1);
    while (bits == 0 && word > 0)
        bits = words[--word];
    return 32 * word + 31 - __clz(bits);
}

// Of a run that holds a piece's first byte and ends in it, and so may have any length. All zeros
// where there is none.
__device__ inline RunMatches piece_long_run(const DeviceStrip &strip, uint32_t piece,
                                            const PieceRuns &runs) {
    if ((runs.in_runs & 1) == 0 || runs.ends == 0)
        return {};
    const auto bit = static_cast<uint32_t>(
        last_bit_below(strip.is_broken, piece / WARP_PIECES * 32 + piece % WARP_PIECES));
    const uint32_t first = bit / 32 * WARP_PIECES + bit % 32;
    return run_matches(__clz(~strip.runs[first].in_runs) + (piece - first - 1) * PIECE_BYTES +
                       __ffs(runs.ends));
}

// Of the last match of the run that ends at a byte.
__device__ inline uint32_t last_match_length(const PieceRuns &runs, int end,
                                             const RunMatches &long_run) {
    const uint32_t breaks = ~runs.in_runs << (31 - end);
    return breaks != 0 ? __clz(breaks) : long_run.last;
}

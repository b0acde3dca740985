// A thread's view of a strip: pieces of 32 filtered bytes, and the runs that pass through them.
#pragma once

#include "kernels/cuda/png/strips.cuh"
#include "kernels/cuda/warp.cuh"

constexpr int PIECE_WORDS = PIECE_BYTES / sizeof(uint32_t);
// A strip's last row may begin just short of STRIP_BYTES, and each row may end in a short piece.
constexpr int MOST_PIECES = (STRIP_BYTES + IMAGE_MAX_SIDE * 4) / PIECE_BYTES + STRIP_MOST_ROWS + 1;

struct DeviceStrip {
    const uint8_t *pixels;
    uint32_t stride, channels, row_bytes, rows;
    bool is_top;
    uint32_t pieces_across, pieces;
    // A bit for each byte that repeats. No row's first byte does, so a run never leaves its row.
    uint32_t *repeats;
    // In shared memory: a bit for each piece in which some byte does not repeat.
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

// Loads some bytes from `offset` in a row, and those above them.
template <typename Words>
__device__ inline void load_with_above(const DeviceStrip &strip, uint32_t row, uint32_t offset,
                                       Words &here, Words &above) {
    const uint8_t *bytes = strip.pixels + (row * strip.stride + offset);
    here = __ldg(reinterpret_cast<const Words *>(bytes));
    above = row > 0 || !strip.is_top ? __ldg(reinterpret_cast<const Words *>(bytes - strip.stride))
                                     : Words{};
}

__device__ inline PieceBytes piece_filtered(const DeviceStrip &strip, PiecePlace place) {
    uint4 a, b, above_a, above_b;
    load_with_above(strip, place.row, place.column, a, above_a);
    load_with_above(strip, place.row, place.column + uint32_t{sizeof a}, b, above_b);
    return {{__vsub4(a.x, above_a.x), __vsub4(a.y, above_a.y), __vsub4(a.z, above_a.z),
             __vsub4(a.w, above_a.w), __vsub4(b.x, above_b.x), __vsub4(b.y, above_b.y),
             __vsub4(b.z, above_b.z), __vsub4(b.w, above_b.w)}};
}

__device__ inline uint32_t piece_repeats(const DeviceStrip &strip, PiecePlace place,
                                         const PieceBytes &bytes) {
    uint32_t here = 0, above = 0;
    if (place.column > 0)
        load_with_above(strip, place.row, place.column - uint32_t{sizeof here}, here, above);
    uint32_t before = __vsub4(here, above), repeats = 0;
#pragma unroll
    for (int i = 0; i < PIECE_WORDS; before = bytes.words[i++]) {
        const uint32_t earlier = __funnelshift_r(before, bytes.words[i], 32 - 8 * strip.channels);
        repeats |= equal_bytes(bytes.words[i], earlier) << 4 * i;
    }
    return repeats & place.byte_mask() & ALL_LANES << (place.column == 0 ? strip.channels : 0);
}

// A run's matches are written by the piece in which it ends.
struct PieceRuns {
    uint32_t repeats;
    uint32_t in_runs;
    uint32_t ends; // the last byte of each run

    // Whether a run that holds the first byte, and so may have any length, ends here.
    __device__ bool ends_long_run() const {
        return (in_runs & 1) != 0 && ends != 0;
    }
    // Of the last match of the run that ends at a byte.
    __device__ uint32_t match_length(int end, const RunMatches &long_run) const {
        const uint32_t breaks = ~repeats << (31 - end);
        return breaks != 0 ? __clz(breaks) : long_run.last;
    }
};

__device__ inline PieceRuns piece_runs(const DeviceStrip &strip, uint32_t piece) {
    const uint32_t *repeats = strip.repeats + piece;
    const uint64_t in_runs =
        bits_in_runs(repeats[-1] >> 16 | uint64_t{repeats[0]} << 16 | uint64_t{repeats[1]} << 48);
    return {repeats[0], static_cast<uint32_t>(in_runs >> 16),
            static_cast<uint32_t>((in_runs & ~(in_runs >> 1)) >> 16)};
}

// The highest bit below `limit` in an array of words, or -1.
__device__ inline int last_bit_below(const uint32_t *words, uint32_t limit) {
    int word = static_cast<int>(limit / 32);
    uint32_t bits = words[word] & ((1U << limit % 32) - 1);
    while (bits == 0 && word > 0)
        bits = words[--word];
    return 32 * word + 31 - __clz(bits);
}

// All zeros unless the piece ends a long run.
__device__ inline RunMatches piece_long_run(const DeviceStrip &strip, uint32_t piece,
                                            const PieceRuns &runs) {
    if (!runs.ends_long_run())
        return {};
    const auto first = static_cast<uint32_t>(last_bit_below(strip.is_broken, piece));
    return run_matches(__clz(~strip.repeats[first]) + (piece - first - 1) * PIECE_BYTES +
                       __ffs(runs.ends));
}

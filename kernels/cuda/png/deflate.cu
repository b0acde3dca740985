// A block deflates a strip: it chooses the filter, finds the runs, counts the symbols, builds their
// code, and writes the bits. A thread takes a piece at a time, and filters its pixels anew in each
// pass, which costs less than storing them.
#include "kernels/cuda/png/bit_stream.cuh"
#include "kernels/cuda/png/filter_trials.cuh"
#include "kernels/cuda/png/huffman.cuh"

namespace {

// The ring for twice as many threads would not fit in the shared memory that every GPU grants.
constexpr int THREADS = 512, WARPS = THREADS / WARP;
constexpr uint32_t ADLER_MODULUS = 65521;
constexpr int MATCH_LENGTHS = LONGEST_MATCH - SHORTEST_MATCH + 1;
// In so many bytes at most one run ends, and no literal comes before its end.
constexpr int GROUPS = DIVIDE_UP(PIECE_BYTES, LEAST_RUN);

static_assert(LEAST_RUN % 2 == 0, "a group's literals are taken in pairs");
static_assert(THREADS * PIECES_PER_TRIAL >= MOST_PIECES);
static_assert(THREADS >= SYMBOL_THREADS && THREADS == 2 * MATCH_LENGTHS);
static_assert(THREADS * (PIECE_BYTES + 1) * LONGEST_CODE +
                      (IMAGE_MAX_SIDE * 4 / LONGEST_MATCH + 8) * (LONGEST_CODE + 1) <
                  RING_WORDS * 32,
              "the ring holds a piece from each thread, and a run that began before them");

// A BitString of at most 24 bits in one register.
struct PackedBits {
    uint32_t word;

    __device__ static PackedBits of(BitString bits) {
        return {bits.value << 8 | bits.count};
    }
    __device__ BitString bits() const {
        return {word >> 8, word & 0xFF};
    }
};

struct DeflateMemory {
    uint32_t ring[RING_WORDS];
    TrialMemory trials;
    HuffmanMemory huffman;
    uint32_t is_broken[DIVIDE_UP(MOST_PIECES, WARP_PIECES)];
    uint32_t counts[SYMBOL_COUNT];
    PackedBits codes[SYMBOL_COUNT], matches[2][MATCH_LENGTHS]; // by whether the run is uniform
    uint32_t warp_totals[WARPS];
    uint32_t adler_low, adler_high, literals;
};

using Stream = BitStream<WARPS>;

__device__ uint32_t filtered_size(const DeviceStrip &strip) {
    return strip.rows * (strip.row_bytes + 1);
}

// Adler-32 is the sum of the bytes, and their sum with each weighted by its distance from the end.
struct AdlerSums {
    uint32_t plain;
    uint64_t weighted;

    __device__ void add(const DeviceStrip &strip, PiecePlace place, const PieceBytes &bytes) {
        uint32_t sum = 0, by_index = 0;
#pragma unroll
        for (int i = 0; i < PIECE_WORDS; i++) {
            const int bits_in_row = max(8 * static_cast<int>(place.size) - 32 * i, 0);
            const uint32_t word = bytes.words[i] & __funnelshift_lc(ALL_LANES, 0, bits_in_row);
            sum = __dp4a(word, 0x01010101U, sum);
            by_index = __dp4a(word, 0x03020100U + 0x04040404U * i, by_index);
        }
        const uint32_t to_end = (strip.rows - place.row) * (strip.row_bytes + 1) - 1 - place.column;
        const uint32_t type = place.column == 0 ? strip.filter : 0;
        plain += sum + type;
        weighted += uint64_t{to_end} * (sum + type) + type - by_index;
    }
};

// Also takes the checksum, and counts the literals.
__device__ void find_runs(const DeviceStrip &strip, DeflateMemory &memory) {
    const bool is_inner = lane_index() > 0 && lane_index() < WARP - 1;
    AdlerSums adler = {};
    uint32_t literals = 0;
    for (uint32_t turn = warp_index(); turn * WARP_PIECES < strip.pieces; turn += WARPS) {
        const uint32_t piece = turn * WARP_PIECES + lane_index() - 1;
        PieceEquals found = {};
        uint32_t byte_mask = 0;
        if (piece < strip.pieces) {
            const PiecePlace place = piece_place(strip, piece);
            const PieceBytes bytes = piece_filtered(strip, place);
            found = piece_compare(strip, place, bytes);
            byte_mask = place.byte_mask();
            if (is_inner)
                adler.add(strip, place, bytes);
        }
        const PieceRuns runs = piece_runs(found, byte_mask, strip.channels);
        if (is_inner && piece < strip.pieces) {
            strip.runs[piece] = runs;
            literals += __popc(runs.literals);
        }
        const uint32_t is_broken = __ballot_sync(ALL_LANES, is_inner && runs.in_runs != ALL_LANES);
        if (lane_index() == 0)
            strip.is_broken[turn] = is_broken >> 1;
    }
    add_over_block(memory.literals, literals);
    add_over_block(memory.adler_low, adler.plain);
    add_over_block(memory.adler_high, static_cast<uint32_t>(adler.weighted % ADLER_MODULUS));
}

__device__ void count_matches(const DeviceStrip &strip, DeflateMemory &memory) {
    const auto count = [&](uint32_t length, uint32_t times) {
        if (times > 0)
            atomicAdd(&memory.counts[match_code(length, false).symbol], times);
    };
    for (uint32_t piece = threadIdx.x; piece < strip.pieces; piece += THREADS) {
        const PieceRuns runs = strip.runs[piece];
        const RunMatches long_run = piece_long_run(strip, piece, runs);
        count(LONGEST_MATCH, long_run.longest);
        count(SHORTEST_MATCH, long_run.has_shortest);
        for (uint32_t ends = runs.ends; ends != 0; ends &= ends - 1)
            count(last_match_length(runs, __ffs(ends) - 1, long_run), 1);
    }
}

__device__ void count_literals(const DeviceStrip &strip, uint32_t step, DeflateMemory &memory) {
    for (uint32_t piece = threadIdx.x * step; piece < strip.pieces; piece += THREADS * step) {
        const uint32_t literals = strip.runs[piece].literals;
        if (literals == 0)
            continue;
        const PieceBytes bytes = piece_filtered(strip, piece_place(strip, piece));
#pragma unroll
        for (int i = 0; i < PIECE_BYTES; i++)
            if (literals >> i & 1)
                atomicAdd(&memory.counts[bytes.at(i)], step);
    }
}

// Also fills the tables of codes and matches.
__device__ void write_header(const DeviceStrip &strip, uint32_t step, DeflateMemory &memory,
                             Stream &stream) {
    const uint32_t symbol = threadIdx.x;
    const uint32_t count =
        symbol < SYMBOL_COUNT
            ? memory.counts[symbol] + base_count(symbol, strip.filter, strip.rows, step)
            : 0;
    const SymbolCode code = huffman_code(memory.huffman, count);
    if (symbol < SYMBOL_COUNT)
        memory.codes[symbol] = PackedBits::of(code.code);

    BitString parts[HEADER_OPENING_PARTS + 2] = {};
    for (int part = 0; symbol == 0 && part < HEADER_OPENING_PARTS; part++)
        parts[part] = header_opening(part);
    if (count > 0)
        parts[HEADER_OPENING_PARTS] = header_entry(code.unused_before, code.code.count);
    if (symbol == SYMBOL_COUNT)
        parts[HEADER_OPENING_PARTS + 1] = header_ending(strip.channels);
    uint32_t size = 0;
    for (const BitString &part : parts)
        size += part.count;
    stream.append(size, [&](BitPacker &packer) {
        for (const BitString &part : parts)
            packer.put(part);
    });

    const uint32_t is_uniform = threadIdx.x / MATCH_LENGTHS, index = threadIdx.x % MATCH_LENGTHS;
    const MatchCode match = match_code(SHORTEST_MATCH + index, is_uniform);
    memory.matches[is_uniform][index] =
        PackedBits::of(bits_joined(memory.codes[match.symbol].bits(), match.suffix));
}

// All that a piece writes, in its order.
struct PieceBits {
    PackedBits longest_match;
    uint32_t longest_matches;
    PackedBits lead; // the row's type, or a long run's shortest match
    struct {
        PackedBits match, literal_pairs[LEAST_RUN / 2];
    } groups[GROUPS];
    uint32_t count;
};

__device__ PieceBits piece_bits(const DeviceStrip &strip, uint32_t piece,
                                const DeflateMemory &memory) {
    const PiecePlace place = piece_place(strip, piece);
    const PieceBytes bytes = piece_filtered(strip, place);
    const PieceRuns runs = strip.runs[piece];
    PieceBits bits = {};
    if ((runs.literals | runs.ends) == 0)
        return bits;

    const RunMatches long_run = piece_long_run(strip, piece, runs);
    const auto counted = [&](BitString string) {
        bits.count += string.count;
        return PackedBits::of(string);
    };
    const auto literal = [&](int i) {
        return (runs.literals >> i & 1 ? memory.codes[bytes.at(i)] : PackedBits{}).bits();
    };
    const auto matches_ending = [&](uint32_t end) {
        return memory.matches[(runs.uniform_ends & end) != 0];
    };
    const PackedBits *first_matches = matches_ending(runs.ends & -runs.ends);
    bits.longest_match = first_matches[MATCH_LENGTHS - 1];
    bits.longest_matches = long_run.longest;
    bits.count = long_run.longest * bits.longest_match.bits().count;
    if (place.column == 0 || long_run.has_shortest)
        bits.lead =
            counted((place.column == 0 ? memory.codes[strip.filter] : first_matches[0]).bits());
#pragma unroll
    for (int group = 0; group < GROUPS; group++) {
        const int first = group * LEAST_RUN;
        if (const uint32_t end = runs.ends & ((1U << LEAST_RUN) - 1) << first) {
            const uint32_t length = last_match_length(runs, 31 - __clz(end), long_run);
            bits.groups[group].match = counted(matches_ending(end)[length - SHORTEST_MATCH].bits());
        }
#pragma unroll
        for (int i = 0; i < min(LEAST_RUN, PIECE_BYTES - first); i += 2)
            bits.groups[group].literal_pairs[i / 2] =
                counted(bits_joined(literal(first + i), literal(first + i + 1)));
    }
    return bits;
}

__device__ void write_pieces(const DeviceStrip &strip, const DeflateMemory &memory,
                             Stream &stream) {
    for (uint32_t first = 0; first < strip.pieces; first += THREADS) {
        const uint32_t piece = first + threadIdx.x;
        const PieceBits bits =
            piece < strip.pieces ? piece_bits(strip, piece, memory) : PieceBits{};
        stream.append(bits.count, [&](BitPacker &packer) {
            KEEP_ROLLED
            for (uint32_t i = 0; i < bits.longest_matches; i++)
                packer.put(bits.longest_match.bits());
            packer.put(bits.lead.bits());
#pragma unroll
            for (const auto &group : bits.groups) {
                packer.put(group.match.bits());
#pragma unroll
                for (const PackedBits &pair : group.literal_pairs)
                    packer.put(pair.bits());
            }
        });
    }
}

__device__ void write_ending(const DeflateMemory &memory, Stream &stream) {
    BitString end = memory.codes[END_OF_BLOCK].bits();
    end.count = ROUND_UP(stream.size + end.count + STORED_BLOCK_TYPE_BITS, 8) - stream.size;
    stream.append(threadIdx.x == 0 ? end.count + 32 : 0, [&](BitPacker &packer) {
        packer.put(end);
        packer.put({STORED_BLOCK_EMPTY, 32});
    });
    stream.close();
}

__device__ DeviceStrip strip_of_block(const StripJob &job, DeflateMemory &memory) {
    const StripShape &shape = job.shape;
    const uint32_t top = blockIdx.x * shape.rows, rows = min(shape.rows, job.rows - top);
    return {job.pixels + size_t{top} * job.stride,
            job.stride,
            shape.channels,
            shape.row_bytes,
            rows,
            job.first_row + top == 0,
            FILTER_UP,
            shape.pieces_across,
            rows * shape.pieces_across,
            reinterpret_cast<PieceRuns *>(job.slot(blockIdx.x) + shape.deflated_bytes),
            memory.is_broken};
}

__device__ void clear_sums(DeflateMemory &memory) {
    for (uint32_t word = threadIdx.x; word < RING_WORDS; word += THREADS)
        memory.ring[word] = 0;
    clear_trials(memory.trials);
    if (threadIdx.x < SYMBOL_COUNT)
        memory.counts[threadIdx.x] = 0;
    if (threadIdx.x == 0)
        memory.adler_low = memory.adler_high = memory.literals = 0;
}

__global__ __launch_bounds__(THREADS, 2) void deflate_strips(const StripJob job) {
    __shared__ DeflateMemory memory;
    DeviceStrip strip = strip_of_block(job, memory);
    uint8_t *slot = job.slot(blockIdx.x);
    Stream stream = {memory.ring, memory.warp_totals, reinterpret_cast<uint32_t *>(slot), 0};
    clear_sums(memory);
    __syncthreads();
    strip.filter = choose_filter(strip, memory.trials);
    find_runs(strip, memory);
    __syncthreads();
    count_matches(strip, memory);
    const uint32_t step = sample_step(memory.literals);
    count_literals(strip, step, memory);
    __syncthreads();
    write_header(strip, step, memory, stream);
    __syncthreads();
    write_pieces(strip, memory, stream);
    write_ending(memory, stream);

    if (threadIdx.x == 0) {
        const uint32_t low = (1 + memory.adler_low) % ADLER_MODULUS;
        const uint32_t high = (filtered_size(strip) + memory.adler_high) % ADLER_MODULUS;
        job.records()[blockIdx.x] = {slot, stream.size / 8, 0, filtered_size(strip),
                                     high << 16 | low};
    }
}

} // namespace

cudaError_t launch_deflate(const StripJob &job, cudaStream_t stream) {
    deflate_strips<<<job.strip_count(), THREADS, 0, stream>>>(job);
    return cudaGetLastError();
}

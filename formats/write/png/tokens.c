#include "formats/write/png/tokens.h"

#include <endian.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "formats/write/png/filter.h"

// The bits are read in windows of 64, with a margin at either end in which runs are not yet known.
enum { MARGIN = ROUND_UP(LEAST_RUN, 8), WINDOW_STEP = 64 - 2 * MARGIN };

static size_t most_edges(size_t filtered_size) {
    return 2 * (filtered_size / LEAST_RUN) + TOKENS_SLACK;
}

size_t tokens_memory(size_t filtered_size) {
    return most_edges(filtered_size) * sizeof(uint32_t) +
           (filtered_size + TOKENS_SLACK) * sizeof(uint16_t) + filtered_size / 8 + TOKENS_SLACK;
}

void tokens_init(Tokens *tokens, void *memory, size_t filtered_size, uint32_t channels) {
    tokens->edges = memory;
    tokens->tokens = (uint16_t *)(tokens->edges + most_edges(filtered_size));
    tokens->repeats = (uint8_t *)(tokens->tokens + filtered_size + TOKENS_SLACK) + sizeof(uint64_t);
    memset(tokens->repeats - sizeof(uint64_t), 0, sizeof(uint64_t));
    tokens->channels = channels;
    for (uint32_t length = SHORTEST_MATCH; length <= LONGEST_MATCH; length++) {
        for (int is_uniform = 0; is_uniform < 2; is_uniform++) {
            const MatchCode code = match_code(length, is_uniform);
            const uint32_t suffix = FIRST_SUFFIX + (1U << code.suffix.count | code.suffix.value);
            tokens->matches[length][is_uniform] =
                (MatchTokens){(uint16_t)code.symbol, (uint16_t)suffix};
        }
    }
}

SHARED_INLINE uint64_t load_bits(const uint8_t *bytes) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, sizeof bits);
    return le64toh(bits);
}

SHARED_INLINE void store_bits(uint8_t *bytes, uint64_t bits) {
    bits = htole64(bits);
    memcpy(bytes, &bits, sizeof bits);
}

// A bit for each of 64 bytes that equals the one `distance` before it.
SHARED_INLINE uint64_t equal_to_earlier(const uint8_t *bytes, size_t distance) {
    uint64_t bits = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (size_t i = 0; i < 64; i += sizeof(__m128i)) {
        const __m128i here = _mm_loadu_si128((const __m128i *)(bytes + i));
        const __m128i earlier = _mm_loadu_si128((const __m128i *)(bytes + i - distance));
        bits |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(here, earlier)) << i;
    }
#else
    for (size_t i = 0; i < 64; i += sizeof(uint32_t)) {
        const uint32_t here = (uint32_t)load_bits(bytes + i);
        bits |= (uint64_t)equal_bytes(here, (uint32_t)load_bits(bytes + i - distance)) << i;
    }
#endif
    return bits;
}

SHARED_INLINE void find_repeats(uint8_t *repeats, const uint8_t *filtered, const Image *rows) {
    const size_t row_size = filtered_row_size(rows), size = rows->rows * row_size;
    const size_t pixel_size = rows->channels;
    for (size_t first = 0; first < size; first += 64)
        store_bits(repeats + first / 8, equal_to_earlier(filtered + first, pixel_size));
    // Nothing repeats in a row's type and first pixel, or past the end.
    for (size_t start = 0; start < size; start += row_size) {
        const uint32_t cleared = ((2U << rows->channels) - 1) << start % 8;
        repeats[start / 8] &= (uint8_t)~cleared;
        repeats[start / 8 + 1] &= (uint8_t)~(cleared >> 8);
    }
    repeats[size / 8] &= (uint8_t)((1U << size % 8) - 1);
    memset(repeats + size / 8 + 1, 0, 2 * sizeof(uint64_t));
}

// Returns the end of the list.
SHARED_INLINE uint32_t *find_edges(const uint8_t *repeats, size_t size, uint32_t *edges) {
    for (uint32_t first = 0; first <= size; first += WINDOW_STEP) {
        const uint64_t window = load_bits(repeats + first / 8 - MARGIN / 8);
        if (window == UINT64_MAX)
            continue;
        const uint64_t in_runs = bits_in_runs(window);
        uint64_t changes = (in_runs ^ in_runs << 1) << MARGIN >> 2 * MARGIN;
        // Four at a time, whether or not there are so many, since a loop's end is hard to predict.
        uint32_t *next = edges;
        edges += __builtin_popcountll(changes);
        do {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++, changes &= changes - 1)
                *next++ = first + (uint32_t)__builtin_ctzll(changes | UINT64_C(1) << 63);
        } while (changes != 0);
    }
    return edges;
}

SHARED_INLINE uint16_t *add_literals(uint16_t *restrict next, const uint8_t *restrict bytes,
                                     size_t count) {
    size_t done = 0;
    do {
        for (size_t i = 0; i < 64; i++)
            next[done + i] = bytes[done + i];
        done += 64;
    } while (done < count);
    return next + count;
}

SHARED_INLINE uint16_t *add_matches(Tokens *tokens, uint16_t *next, MatchTokens match,
                                    uint32_t count) {
    tokens->counts[match.symbol] += count;
    for (uint32_t i = 0; i < count; i++, next += 2)
        memcpy(next, &match, sizeof match);
    return next;
}

SHARED_INLINE uint16_t *add_run(Tokens *tokens, uint16_t *next, uint32_t length, bool is_uniform) {
    if (length > LONGEST_MATCH) {
        const RunMatches run = run_matches(length);
        next = add_matches(tokens, next, tokens->matches[LONGEST_MATCH][is_uniform], run.longest);
        next = add_matches(tokens, next, tokens->matches[SHORTEST_MATCH][is_uniform],
                           run.has_shortest);
        length = run.last;
    }
    return add_matches(tokens, next, tokens->matches[length][is_uniform], 1);
}

// Returns how many bytes are in runs.
SHARED_INLINE uint32_t add_tokens(Tokens *tokens, const uint8_t *filtered, uint32_t size) {
    const uint32_t *end = find_edges(tokens->repeats, size, tokens->edges);
    const uint32_t channels = tokens->channels;
    uint16_t *next = tokens->tokens;
    uint32_t done = 0, in_runs = 0;
    for (const uint32_t *edge = tokens->edges; edge < end; edge += 2) {
        const uint64_t bytes = load_bits(filtered + edge[0]);
        const bool is_uniform = (uint32_t)(bytes ^ bytes >> 8) == 0;
        const uint32_t start =
            edge[0] - (is_uniform & (edge[0] - done >= channels)) * (channels - 1);
        next = add_literals(next, filtered + done, start - done);
        next = add_run(tokens, next, edge[1] - start, is_uniform);
        in_runs += edge[1] - start;
        done = edge[1];
    }
    next = add_literals(next, filtered + done, size - done);
    tokens->token_count = (size_t)(next - tokens->tokens);
    return in_runs;
}

// A bit for each literal in the piece that starts at `first`, and arbitrary bits past it.
SHARED_INLINE uint64_t literals_at(const Tokens *tokens, const uint8_t *filtered, size_t first) {
    const size_t bit = first + 64 - RUN_MARGIN;
    const uint64_t repeats = load_bits(tokens->repeats + bit / 8 - sizeof(uint64_t)) >> bit % 8;
    const uint64_t after_equals =
        bits_after_equals(equal_to_earlier(filtered + first - RUN_MARGIN, 1), tokens->channels);
    return ~bits_extended(bits_in_runs(repeats), after_equals, tokens->channels) >> RUN_MARGIN;
}

SHARED_INLINE void count_sample(Tokens *tokens, const uint8_t *filtered, const Image *rows,
                                uint32_t step) {
    const size_t row_size = filtered_row_size(rows);
    const size_t across = DIVIDE_UP(row_size - 1, PIECE_BYTES);
    for (size_t row = 0, piece = 0; row < rows->rows; row++, piece -= across) {
        for (; piece < across; piece += step) {
            const size_t column = 1 + piece * PIECE_BYTES, first = row * row_size + column;
            const size_t size = MIN_OF(row_size - column, PIECE_BYTES);
            uint64_t literals = literals_at(tokens, filtered, first) & ((UINT64_C(1) << size) - 1);
            for (; literals != 0; literals &= literals - 1)
                tokens->counts[filtered[first + (size_t)__builtin_ctzll(literals)]] += step;
        }
    }
}

// The same as a sample of every piece, but without a visit to those that are blank.
static void count_all(Tokens *tokens, Filter filter, const Image *rows) {
    uint32_t *counts = tokens->counts;
    memset(counts, 0, sizeof tokens->counts);
    for (size_t i = 0; i < tokens->token_count; i++)
        counts[tokens->tokens[i]]++;
    counts[filter] -= rows->rows; // base_count() has them
}

typedef struct {
    Tokens *tokens;
    const uint8_t *filtered;
    const Image *rows;
} TokenSearch;

SHARED_INLINE void search_strip(const TokenSearch *search) {
    Tokens *tokens = search->tokens;
    const uint8_t *filtered = search->filtered;
    const Image *rows = search->rows;
    const uint32_t size = rows->rows * (uint32_t)filtered_row_size(rows);
    const Filter filter = (Filter)filtered[0];
    find_repeats(tokens->repeats, filtered, rows);
    memset(tokens->counts, 0, sizeof tokens->counts);
    const uint32_t step = sample_step(size - rows->rows - add_tokens(tokens, filtered, size));
    if (step == 1)
        count_all(tokens, filter, rows);
    else
        count_sample(tokens, filtered, rows, step);
    for (uint32_t symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        tokens->counts[symbol] += base_count(symbol, filter, rows->rows, step);
}

VECTOR_VARIANTS(SEARCH_STRIP, search_strip);

void tokens_find(Tokens *tokens, const uint8_t *filtered, const Image *rows, Vectors vectors) {
    SEARCH_STRIP[vectors](&(TokenSearch){tokens, filtered, rows});
}

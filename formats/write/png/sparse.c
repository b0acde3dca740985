#include "formats/write/png/sparse.h"

#include "kernels/core/api.h"

enum { WORD = sizeof(uint64_t), LEAST_LENGTH = 3, MOST_LENGTH = 258, MOST_BYTES_PER_TOKEN = 6 };
// A mark is a byte that is not zero. Marks are alike if this many bytes from them have one hash.
enum { HASHED_BYTES = 4, PLACES_COMPARED = 8 };
// A far reference costs about as much as this many literals more than one to the byte before.
enum { FAR_COST = 4 };

typedef struct {
    Sparse *sparse;
    const uint8_t *bytes;
    size_t end;  // a word can be read from any place before this
    size_t mark; // the first from the next token on, or `end`
} Parser;

static inline uint64_t word_at(const uint8_t *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

static inline size_t next_mark(const Parser *parser, size_t from) {
    for (; from < parser->end; from += WORD) {
        const uint64_t word = word_at(parser->bytes + from);
        if (word != 0)
            return MIN_OF(from + (size_t)__builtin_ctzll(word) / 8, parser->end);
    }
    return parser->end;
}

static inline uint32_t *latest_like_mark(const Parser *parser) {
    const uint64_t key = word_at(parser->bytes + parser->mark) << (64 - 8 * HASHED_BYTES);
    return &parser->sparse->latest[key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - SPARSE_HASH_BITS)];
}

// Of the marks in a token, only the first is remembered, so time goes by tokens and not by bytes.
static inline void pass_marks_before(Parser *parser, size_t place) {
    if (parser->mark >= place)
        return;
    uint32_t *latest = latest_like_mark(parser);
    parser->sparse->earlier[parser->mark % SPARSE_WINDOW] = *latest;
    *latest = (uint32_t)parser->mark + 1;
    parser->mark = next_mark(parser, place);
}

static inline size_t common_length(const uint8_t *bytes, size_t distance, size_t most) {
    for (size_t length = 0; length < most; length += WORD) {
        const uint64_t differs = word_at(bytes + length) ^ word_at(bytes + length - distance);
        if (differs != 0)
            return MIN_OF(length + (size_t)__builtin_ctzll(differs) / 8, most);
    }
    return most;
}

// A reference from `place` either repeats the byte before, or reaches past the next mark, and then
// has a like mark at the same distance.
static inline Token best_token(const Parser *parser, size_t place) {
    const uint8_t *here = parser->bytes + place;
    const size_t most = MIN_OF(parser->end - place, MOST_LENGTH), zeros = parser->mark - place;
    const size_t run = place == 0      ? 0
                       : here[-1] == 0 ? MIN_OF(zeros, most)
                                       : common_length(here, 1, most);
    Token best = run >= LEAST_LENGTH ? (Token){1, (uint16_t)run} : (Token){0, *here};
    size_t to_beat = MAX_OF(zeros, run) + FAR_COST - 1;
    uint32_t like = to_beat < most ? *latest_like_mark(parser) : 0;
    for (int i = 0; i < PLACES_COMPARED && like > zeros && to_beat < most; i++) {
        const size_t distance = parser->mark + 1 - like;
        if (distance >= SPARSE_WINDOW)
            break;
        const size_t length =
            here[to_beat] == *(here + to_beat - distance) ? common_length(here, distance, most) : 0;
        if (length > to_beat) {
            to_beat = length;
            best = (Token){(uint16_t)distance, (uint16_t)length};
        }
        like = parser->sparse->earlier[(like - 1) % SPARSE_WINDOW];
    }
    return best;
}

// Finds the literals and references. Returns false where there are too many.
static bool parse(Sparse *sparse, const uint8_t *bytes, size_t size, size_t most_tokens) {
    memset(sparse->latest, 0, sizeof sparse->latest);
    Parser parser = {sparse, bytes, size - MIN_OF(size, WORD - 1), 0};
    parser.mark = next_mark(&parser, 0);
    size_t place = 0, count = 0;
    while (place < parser.end) {
        if (count + WORD > most_tokens)
            return false;
        pass_marks_before(&parser, place);
        const Token token = sparse->tokens[count++] = best_token(&parser, place);
        place += token.distance == 0 ? 1 : token.value;
    }
    for (; place < size; place++)
        sparse->tokens[count++] = (Token){0, bytes[place]};
    sparse->token_count = count;
    return true;
}

// Deflate codes a length or a distance as a symbol for its leading bits, and then the rest as is.
static inline unsigned extra_bits(unsigned number, unsigned leading_bits) {
    return 32 - (unsigned)__builtin_clz(number >> (leading_bits - 1) | 1) - 1;
}

static inline unsigned symbol_of(unsigned number, unsigned leading_bits) {
    const unsigned extra = extra_bits(number, leading_bits);
    return (extra << (leading_bits - 1)) + (number >> extra);
}

enum { LENGTH_BITS = 3, DISTANCE_BITS = 2, MOST_LENGTH_SYMBOL = 285 };

static void count_token(struct isal_huff_histogram *counts, Token token) {
    if (token.distance == 0) {
        counts->lit_len_histogram[token.value]++;
        return;
    }
    const unsigned symbol = END_OF_BLOCK + 1 + symbol_of(token.value - LEAST_LENGTH, LENGTH_BITS);
    counts->lit_len_histogram[token.value == MOST_LENGTH ? MOST_LENGTH_SYMBOL : symbol]++;
    counts->dist_histogram[symbol_of(token.distance - 1U, DISTANCE_BITS)]++;
}

static inline void put_reference(BitWriter *writer, const struct isal_hufftables *tables,
                                 Token token) {
    enum { SIZE_BITS = 5 }; // ISA-L keeps a length's code, extra bits included, above its size
    const uint32_t length = tables->len_table[token.value - LEAST_LENGTH];
    put_bits(writer, length >> SIZE_BITS, length % (1U << SIZE_BITS));
    const unsigned number = token.distance - 1U, extra = extra_bits(number, DISTANCE_BITS);
    const unsigned symbol = symbol_of(number, DISTANCE_BITS), size = tables->dcodes_sizes[symbol];
    put_bits(writer, tables->dcodes[symbol] | number % (1U << extra) << size, size + extra);
}

_Static_assert(IGZIP_DECODE_OFFSET == 0, "dcodes holds every distance symbol");

size_t sparse_deflate(Sparse *sparse, BlockCode *code, Passage passage, size_t most_tokens) {
    if (!parse(sparse, passage.bytes, passage.size, MIN_OF(most_tokens, SPARSE_MOST_TOKENS)))
        return 0;
    const Token *const end = sparse->tokens + sparse->token_count;
    block_clear_counts(code);
    for (const Token *token = sparse->tokens; token < end; token++)
        count_token(&code->histogram, *token);
    code->histogram.lit_len_histogram[END_OF_BLOCK] = 1;
    if (passage.room < BLOCK_OVERHEAD + sparse->token_count * MOST_BYTES_PER_TOKEN ||
        isal_create_hufftables_subset(&code->tables, &code->histogram) != 0)
        return 0;
    BitWriter writer = block_begin(code, passage.result);
    for (const Token *token = sparse->tokens; token < end; token++) {
        if (token->distance == 0)
            put_literal(&writer, code, token->value);
        else
            put_reference(&writer, &code->tables, *token);
    }
    return (size_t)(block_end(writer, code, passage.is_last) - passage.result);
}

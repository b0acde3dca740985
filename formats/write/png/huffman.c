#include "formats/write/png/huffman.h"

#include <string.h>

enum { DIGIT_BITS = 7, DIGITS = 1 << DIGIT_BITS, MOST_ITEMS = 2 * SYMBOL_COUNT };

// The symbols that occur, from the rarest.
typedef struct {
    uint32_t count;
    uint16_t symbols[SYMBOL_COUNT];
} Ranking;

// A radix sort, which keeps symbols of one count in their order.
static void rank_symbols(const uint32_t *counts, Ranking *ranking) {
    uint32_t used = 0, all_bits = 0;
    for (uint32_t symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        ranking->symbols[used] = (uint16_t)symbol;
        used += counts[symbol] != 0;
        all_bits |= counts[symbol];
    }
    ranking->count = used;
    for (uint32_t shift = 0; all_bits >> shift != 0; shift += DIGIT_BITS) {
        const Ranking before = *ranking;
        uint32_t places[DIGITS + 1] = {0};
        for (uint32_t i = 0; i < used; i++)
            places[(counts[before.symbols[i]] >> shift) % DIGITS + 1]++;
        for (uint32_t digit = 1; digit < DIGITS; digit++)
            places[digit] += places[digit - 1];
        for (uint32_t i = 0; i < used; i++)
            ranking->symbols[places[(counts[before.symbols[i]] >> shift) % DIGITS]++] =
                before.symbols[i];
    }
}

// One level of package-merge: the symbols and the pairs of the level before, by weight.
typedef struct {
    uint32_t size;
    uint32_t weights[MOST_ITEMS];
    uint16_t symbols_before[MOST_ITEMS]; // how many of the first so many items are symbols
} MergeLevel;

// `weights` ends in UINT32_MAX. The first `same` items of `before` are those of the level before
// it, so this level starts as `before` does until it meets a package of later ones. Returns how
// many items these two levels share.
static uint32_t merge_level(const uint32_t *weights, uint32_t symbols, const MergeLevel *before,
                            uint32_t same, MergeLevel *level) {
    const uint32_t packages = before->size / 2;
    uint32_t place = MIN_OF(same, before->size);
    while (place < before->size && place - before->symbols_before[place] < same / 2)
        place++;
    memcpy(level->weights, before->weights, place * sizeof *level->weights);
    memcpy(level->symbols_before, before->symbols_before, (place + 1) * sizeof(uint16_t));

    const uint32_t shared = place;
    uint32_t symbol = level->symbols_before[place];
    for (uint32_t package = place - symbol; package < packages; package++) {
        const uint32_t weight = before->weights[2 * package] + before->weights[2 * package + 1];
        while (weights[symbol] <= weight) {
            level->weights[place++] = weights[symbol++];
            level->symbols_before[place] = (uint16_t)symbol;
        }
        level->weights[place++] = weight;
        level->symbols_before[place] = (uint16_t)symbol;
    }
    while (symbol < symbols) {
        level->weights[place++] = weights[symbol++];
        level->symbols_before[place] = (uint16_t)symbol;
    }
    level->size = place;
    return shared;
}

static void find_lengths(const uint32_t *counts, BitString *codes) {
    Ranking ranking;
    rank_symbols(counts, &ranking);
    uint32_t weights[SYMBOL_COUNT + 1];
    for (uint32_t i = 0; i < ranking.count; i++)
        weights[i] = counts[ranking.symbols[i]];
    weights[ranking.count] = UINT32_MAX;

    MergeLevel levels[LONGEST_CODE + 1];
    levels[0].size = levels[0].symbols_before[0] = 0;
    for (uint32_t level = 1, same = 0; level <= LONGEST_CODE; level++)
        same = merge_level(weights, ranking.count, &levels[level - 1], same, &levels[level]);

    // A symbol's length is the number of levels in which it is among the items taken.
    memset(codes, 0, SYMBOL_COUNT * sizeof *codes);
    uint32_t taken = 2 * ranking.count - 2, longer = ranking.count;
    for (uint32_t length = 0; length <= LONGEST_CODE; length++) {
        const uint32_t symbols = levels[LONGEST_CODE - length].symbols_before[taken];
        for (; longer > symbols; longer--)
            codes[ranking.symbols[longer - 1]].count = length;
        taken = 2 * (taken - symbols);
    }
}

void huffman_build(const uint32_t counts[SYMBOL_COUNT], BitString codes[SYMBOL_COUNT]) {
    find_lengths(counts, codes);
    uint32_t with_length[LONGEST_CODE + 1] = {0}, next[LONGEST_CODE + 1] = {0};
    for (uint32_t symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        if (codes[symbol].count > 0)
            with_length[codes[symbol].count]++;
    for (uint32_t length = 1; length <= LONGEST_CODE; length++)
        next[length] = 2 * (next[length - 1] + with_length[length - 1]);
    for (BitString *code = codes; code < codes + SYMBOL_COUNT; code++)
        if (code->count > 0)
            *code = bits_of_code(next[code->count]++, code->count);
}

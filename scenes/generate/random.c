// The words obey w[n] = w[n - 3] + w[n - 31] modulo 2^32. So where x^k is the sum of c[j] x^j
// modulo x^31 - x^28 - 1, w[n + k] is the sum of c[j] w[n + j], and any jump is a few such sums.
#include "scenes/generate/random.h"

#include <pthread.h>
#include <string.h>

#include "kernels/core/api.h"
#include "kernels/core/vectors.h"

enum {
    SHORT_LAG = 3,
    DISCARDED = 310, // by srand()
    JUMP_BITS = 64,
    PADDED = 32, // RANDOM_LAG in whole vectors
};

static uint32_t jumps[JUMP_BITS][PADDED]; // the coefficients of x^(2^bit)
static pthread_once_t jumps_once = PTHREAD_ONCE_INIT;

static void find_jumps(void) {
    jumps[0][1] = 1;
    for (size_t bit = 1; bit < JUMP_BITS; bit++) {
        uint32_t square[2 * PADDED] = {0};
        for (size_t i = 0; i < RANDOM_LAG; i++)
            for (size_t j = 0; j < PADDED; j++)
                square[i + j] += jumps[bit - 1][i] * jumps[bit - 1][j];
        for (size_t power = 2 * RANDOM_LAG - 2; power >= RANDOM_LAG; power--) {
            square[power - SHORT_LAG] += square[power];
            square[power - RANDOM_LAG] += square[power];
        }
        memcpy(jumps[bit], square, RANDOM_LAG * sizeof *square);
    }
}

const uint32_t *random_fill(RandomStream *stream, uint32_t *buffer, size_t count) {
    memcpy(buffer, stream->recent, sizeof stream->recent);
    uint32_t *words = buffer + RANDOM_LAG;
    // The short lag stays in registers, where a sum need not wait for a store.
    uint32_t a = words[-3], b = words[-2], c = words[-1];
    size_t made = 0;
#pragma GCC unroll 4
    for (; made + SHORT_LAG <= count; made += SHORT_LAG) {
        words[made] = a += buffer[made];
        words[made + 1] = b += buffer[made + 1];
        words[made + 2] = c += buffer[made + 2];
    }
    for (; made < count; made++)
        words[made] = buffer[made + RANDOM_LAG - SHORT_LAG] + buffer[made];
    memcpy(stream->recent, buffer + count, sizeof stream->recent);
    return words;
}

SHARED_INLINE void jump(RandomStream *stream, const uint32_t *coefficients) {
    uint32_t words[RANDOM_LAG + PADDED], sums[PADDED];
    random_fill(stream, words, PADDED);
    for (size_t n = 0; n < PADDED; n++) {
        uint32_t sum = 0;
#pragma GCC unroll 31
        for (size_t j = 0; j < RANDOM_LAG; j++)
            sum += coefficients[j] * words[n + j];
        sums[n] = sum;
    }
    memcpy(stream->recent, sums, sizeof stream->recent);
}

typedef struct {
    RandomStream stream;
    uint64_t distance;
} Leap;

SHARED_INLINE void take_leap(Leap *leap) {
    for (uint64_t rest = leap->distance; rest; rest &= rest - 1)
        jump(&leap->stream, jumps[__builtin_ctzll(rest)]);
}

VECTOR_VARIANTS(TAKE_LEAP, take_leap);

// srand() fills its table from Park and Miller's generator, taking the seed as signed, and makes
// its first sum in the table's fourth place.
static RandomStream seeded(uint32_t seed) {
    const int64_t modulus = INT32_MAX;
    RandomStream stream;
    int64_t word = seed ? (int32_t)seed : 1;
    for (size_t i = 0; i < RANDOM_LAG; i++) {
        stream.recent[(i + RANDOM_LAG - SHORT_LAG) % RANDOM_LAG] = (uint32_t)word;
        word = word * 16807 % modulus;
        word += word < 0 ? modulus : 0;
    }
    return stream;
}

RandomStream random_at(uint32_t seed, uint64_t position) {
    (void)pthread_once(&jumps_once, find_jumps); // it has no way to fail
    Leap leap = {seeded(seed), position + DISCARDED};
    TAKE_LEAP[vectors_widest()](&leap);
    return leap.stream;
}

// The words obey w[n] = w[n - 3] + w[n - 31] modulo 2^32. So where x^k is the sum of c[j] x^j
// modulo x^31 - x^28 - 1, w[n + k] is the sum of c[j] w[n + j], and any jump is a few such sums.
#include "scenes/tables/random.h"

#include "kernels/core/vectors.h"

enum {
    DISCARDED = 310, // by srand()
    PADDED = 32,     // RANDOM_LAG in whole vectors
};

const uint32_t *random_fill(RandomStream *stream, uint32_t *buffer, size_t count) {
    memcpy(buffer, stream->recent, sizeof stream->recent);
    uint32_t *words = buffer + RANDOM_LAG;
    // The short lag stays in registers, where a sum need not wait for a store.
    uint32_t a = words[-3], b = words[-2], c = words[-1];
    size_t made = 0;
#pragma GCC unroll 4
    for (; made + RANDOM_SHORT_LAG <= count; made += RANDOM_SHORT_LAG) {
        words[made] = a += buffer[made];
        words[made + 1] = b += buffer[made + 1];
        words[made + 2] = c += buffer[made + 2];
    }
    for (; made < count; made++)
        words[made] = buffer[made + RANDOM_LAG - RANDOM_SHORT_LAG] + buffer[made];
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
    const RandomSource *source;
    uint64_t distance;
    RandomStream stream;
} JumpJob;

SHARED_INLINE void jump_far(JumpJob *job) {
    for (uint64_t rest = job->distance; rest; rest &= rest - 1)
        jump(&job->stream, job->source->jumps[__builtin_ctzll(rest)]);
}
VECTOR_VARIANTS(JUMP_FAR, jump_far);

RandomStream random_at(const RandomSource *source, uint64_t position) {
    JumpJob job = {.source = source, .distance = position};
    memcpy(job.stream.recent, source->start, sizeof source->start);
    JUMP_FAR[vectors_widest()](&job);
    return job.stream;
}

void random_source_make(RandomSource *source, uint32_t seed, uint64_t last_position) {
    // srand() fills its table from Park and Miller's generator, taking the seed as signed, and
    // makes its first sum in the table's fourth place.
    RandomStream stream;
    int64_t word = seed ? (int32_t)seed : 1;
    for (size_t i = 0; i < RANDOM_LAG; i++) {
        stream.recent[(i + RANDOM_LAG - RANDOM_SHORT_LAG) % RANDOM_LAG] = (uint32_t)word;
        word = word * 16807 % INT32_MAX;
        word += word < 0 ? INT32_MAX : 0;
    }
    uint32_t discarded[RANDOM_LAG + DISCARDED];
    random_fill(&stream, discarded, DISCARDED);
    *source = (RandomSource){.jumps[0][1] = 1};
    memcpy(source->start, stream.recent, sizeof source->start);

    for (size_t bit = 1; bit < RANDOM_JUMP_BITS && last_position >> bit > 0; bit++) {
        uint32_t square[2 * PADDED] = {0};
        for (size_t i = 0; i < RANDOM_LAG; i++)
            for (size_t j = 0; j < PADDED; j++)
                square[i + j] += source->jumps[bit - 1][i] * source->jumps[bit - 1][j];
        for (size_t power = 2 * RANDOM_LAG - 2; power >= RANDOM_LAG; power--) {
            square[power - RANDOM_SHORT_LAG] += square[power];
            square[power - RANDOM_LAG] += square[power];
        }
        memcpy(source->jumps[bit], square, RANDOM_LAG * sizeof *square);
    }
}

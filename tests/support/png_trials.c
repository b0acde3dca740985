#include "tests/support/png_trials.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "kernels/core/png_scheme.h"
#include "tests/support/testing.h"

static size_t run_length(Random *random, size_t longest) {
    const size_t wobble = random_below(random, 7);
    switch (random_below(random, 3)) {
    case 0:
        return LEAST_RUN - 3 + wobble;
    case 1:
        return MIN_OF(LONGEST_MATCH * (1 + random_below(random, 3)) - 3 + wobble, longest);
    default:
        return random_below(random, longest);
    }
}

// Where it is uneven, each value is half as common as the one before.
static uint8_t literal(Random *random, bool is_even) {
    const uint64_t bits = random_bits(random);
    return (uint8_t)(is_even ? bits : 11U * (unsigned)__builtin_ctzll(bits | 1U << 23));
}

Image trial_picture(Random *random, uint32_t width, uint32_t height, uint32_t channels) {
    const size_t row_bytes = (size_t)width * channels, stride = row_bytes + 5;
    const size_t size = stride * height;
    uint8_t *bytes = test_keep(malloc(size));
    const size_t most_literals = (size_t)random_scale(random, 1, 3000);
    const size_t longest_run = (size_t)random_scale(random, 2, 300000);
    const bool is_even = random_below(random, 2);
    for (size_t done = 0; done < size;) {
        const size_t literals =
            done + (done == 0 ? channels : 1 + random_below(random, most_literals));
        for (; done < MIN_OF(literals, size); done++)
            bytes[done] = literal(random, is_even);
        const size_t run = done + run_length(random, longest_run);
        const size_t distance = random_below(random, 2) ? 1 : channels;
        for (; done < MIN_OF(run, size); done++)
            bytes[done] = bytes[done - distance];
    }
    for (size_t i = random_below(random, 2) ? stride : size; i < size; i++)
        bytes[i] += bytes[i - stride];
    return (Image){bytes, stride, width, height, channels};
}

Image trial_picture_of_any_shape(Random *random, uint32_t most_pixels) {
    const uint32_t width = (uint32_t)random_scale(random, 1, MIN_OF(most_pixels, IMAGE_MAX_SIDE));
    const uint32_t most_rows = MIN_OF(most_pixels / width, IMAGE_MAX_SIDE);
    const uint32_t height = 1 + (uint32_t)random_below(random, most_rows);
    return trial_picture(random, width, height, 3 + (uint32_t)random_below(random, 2));
}

static bool write_to_memory(void *context, const void *bytes, size_t size, Error *error) {
    MemoryFile *file = context;
    if (file->size + size > file->limit)
        return error_set(error, "the sink is full");
    if (!memory_reserve(&file->data, &file->capacity, file->size + size, 1, error))
        return false;
    memcpy(file->data + file->size, bytes, size);
    file->size += size;
    return true;
}

Sink memory_file_sink(MemoryFile *file) {
    return (Sink){write_to_memory, file};
}

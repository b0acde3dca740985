#include <stdlib.h>

#include "scenes/tables/random.h"
#include "tests/support/testing.h"

static RandomStream stream_at(uint32_t seed, uint64_t position) {
    RandomSource source;
    random_source_make(&source, seed, position);
    return random_at(&source, position);
}

static void matches_glibc_from_any_place(void **state) {
    (void)state;
    static const uint32_t SEEDS[] = {0, 1, 2, 12345, INT32_MAX, 1U << 31, 3000000000U, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(SEEDS); i++) {
        int32_t table[32], expected = 0;
        struct random_data glibc = {0};
        assert_int_equal(initstate_r(SEEDS[i], (char *)table, sizeof table, &glibc), 0);
        RandomStream running = stream_at(SEEDS[i], 0);
        uint64_t position = 0;
        for (size_t count = 0; count < 700; position += count++) {
            uint32_t buffer[RANDOM_LAG + 700];
            const RandomStream jumped = stream_at(SEEDS[i], position);
            assert_memory_equal(&jumped, &running, sizeof running);
            const uint32_t *words = random_fill(&running, buffer, count);
            for (size_t word = 0; word < count; word++) {
                random_r(&glibc, &expected);
                assert_int_equal(words[word] >> 1, expected);
            }
        }
    }
}

// Stepping across a power of two takes the position from one set of jumps to another.
static void far_jumps_agree_with_stepping(void **state) {
    (void)state;
    for (unsigned bit = 10; bit < 63; bit++) {
        uint32_t buffer[RANDOM_LAG + 1000];
        RandomStream stepped = stream_at(7, (UINT64_C(1) << bit) - 900);
        random_fill(&stepped, buffer, 1000);
        const RandomStream jumped = stream_at(7, (UINT64_C(1) << bit) + 100);
        assert_memory_equal(&jumped, &stepped, sizeof jumped);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_glibc_from_any_place),
                                       cmocka_unit_test(far_jumps_agree_with_stepping)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

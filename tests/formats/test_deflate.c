// The PNG writer's deflate encoders, judged by zlib.
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "formats/write/png/general.h"
#include "formats/write/png/literals.h"
#include "formats/write/png/sparse.h"
#include "formats/write/png/strip.h"
#include "kernels/core/api.h"
#include "tests/support/testing.h"

static BlockCode code;
static Sparse sparse;
static General general;

static uint32_t random_below(uint32_t *seed, uint32_t limit) {
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 8) % limit;
}

// Zeros, lone bytes, runs, and copies from as far back as deflate reaches and a little further.
static uint8_t *make_sparse_bytes(size_t size, uint32_t seed) {
    uint8_t *bytes = test_keep(calloc(size, 1));
    for (size_t at = 0; at < size;) {
        const size_t wanted = 1 + random_below(&seed, 600), length = MIN_OF(wanted, size - at);
        const uint32_t kind = random_below(&seed, 5);
        const size_t back = kind == 3 ? 1 + random_below(&seed, SPARSE_WINDOW)
                                      : SPARSE_WINDOW - 2 + random_below(&seed, 5);
        if (kind == 1 || kind == 2)
            memset(bytes + at, (int)random_below(&seed, 256), kind == 1 ? 1 : length);
        for (size_t i = at; kind >= 3 && back <= at && i < at + length; i++)
            bytes[i] = bytes[i - back];
        at += length;
    }
    return bytes;
}

// Each value is half as common as the one before, so that the codes have every length.
static uint8_t *make_skewed_bytes(size_t size, uint32_t seed) {
    uint8_t *bytes = test_keep(malloc(size));
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(__builtin_ctz(random_below(&seed, 1 << 16) | 1 << 16) * 15);
    return bytes;
}

static uint8_t *make_noise(size_t size, uint32_t seed) {
    uint8_t *bytes = test_keep(malloc(size));
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(random_below(&seed, 1 << 24) >> 16);
    return bytes;
}

static Passage passage_of(const uint8_t *bytes, size_t size, bool is_last) {
    const size_t room = 6 * size + (size_t)2 * BLOCK_OVERHEAD;
    return (Passage){bytes, size, is_last, test_keep(malloc(room)), room};
}

static void assert_inflates(Passage passage, size_t deflated_size) {
    assert_in_range(deflated_size, 1, passage.room);
    uint8_t *inflated = test_keep(malloc(passage.size + 1));
    z_stream stream = {.next_in = passage.result,
                       .avail_in = (uInt)deflated_size,
                       .next_out = inflated,
                       .avail_out = (uInt)passage.size + 1};
    assert_int_equal(inflateInit2(&stream, -MAX_WBITS), Z_OK);
    const int status = inflate(&stream, Z_SYNC_FLUSH);
    assert_int_equal(inflateEnd(&stream), Z_OK);
    assert_int_equal(status, passage.is_last ? Z_STREAM_END : Z_OK);
    assert_int_equal(stream.avail_in, 0);
    assert_int_equal(stream.total_out, passage.size);
    assert_memory_equal(inflated, passage.bytes, passage.size);
}

static void sparse_bytes_of_any_length_come_back(void **state) {
    (void)state;
    for (uint32_t seed = 1; seed <= 400; seed++) {
        const size_t mark = test_mark(), size = seed <= 300 ? seed : seed * 601;
        const Passage passage = passage_of(make_sparse_bytes(size, seed), size, seed % 2);
        assert_inflates(passage, sparse_deflate(&sparse, &code, passage, SPARSE_MOST_TOKENS));
        test_release(mark);
    }
}

static void sparse_gives_up_on_too_many_tokens(void **state) {
    (void)state;
    const size_t size = (size_t)2 * SPARSE_MOST_TOKENS;
    Passage passage = passage_of(make_noise(size, 1), size, true);
    assert_int_equal(sparse_deflate(&sparse, &code, passage, SIZE_MAX), 0);
    passage.size = 1000;
    assert_int_equal(sparse_deflate(&sparse, &code, passage, 900), 0);
    assert_inflates(passage, sparse_deflate(&sparse, &code, passage, 1100));
}

// Noise takes the longest codes, too long for the vector path to join.
static void literals_come_back_whether_or_not_the_code_suits_them(void **state) {
    (void)state;
    enum { SAMPLE_SIZE = 100000, MOST_ENDING_BYTES = 8 };
    assert_true(literals_prepare(&code, make_skewed_bytes(SAMPLE_SIZE, 1), SAMPLE_SIZE, 1));
    for (uint32_t size = 1; size < 9000; size += 1 + size / 16) {
        const uint8_t *bytes =
            size % 3 == 0 ? make_noise(size, size) : make_skewed_bytes(size, size);
        const Passage passage = passage_of(bytes, size, size % 2);
        const size_t deflated = literals_deflate(&code, passage);
        const size_t foreseen = literals_size(&code, bytes, size);
        assert_inflates(passage, deflated);
        assert_in_range(deflated, foreseen, foreseen + MOST_ENDING_BYTES + 1);
    }
}

static void general_bytes_of_any_length_come_back(void **state) {
    (void)state;
    for (uint32_t size = 1; size < 1200000; size += 1 + size / 5) {
        const size_t mark = test_mark();
        const uint8_t *const kinds[] = {make_noise(size, size), make_sparse_bytes(size, size)};
        for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
            Passage passage = passage_of(kinds[i / 2], size, i % 2);
            passage.room = MIN_OF(passage.room, strip_capacity(size));
            assert_inflates(passage, general_deflate(&general, passage));
        }
        test_release(mark);
    }
}

// Where ISA-L hashes its address, that decides whether it finds a repeat of the first bytes.
static void general_bytes_depend_on_neither_the_address_nor_what_it_held(void **state) {
    (void)state;
    enum { ADDRESSES = 1024, STEP = 1 << 16 };
    static const char TEXT[] =
        "abcdefghijkl.cdefghijkl,bcdefghijkl;abcdefghijkl and then some more";
    const Passage first = passage_of((const uint8_t *)TEXT, sizeof TEXT, false);
    const Passage again = passage_of(first.bytes, first.size, false);
    const size_t size = general_deflate(&general, first);
    assert_inflates(first, size);
    uint8_t *memory =
        test_keep(aligned_alloc(_Alignof(General), (size_t)ADDRESSES * STEP + sizeof(General)));
    for (size_t i = 0; i < ADDRESSES; i++) {
        General *moved = memset(memory + i * STEP, (int)i, sizeof(General));
        assert_int_equal(general_deflate(moved, again), size);
        assert_memory_equal(again.result, first.result, size);
    }
}

static void no_encoder_overruns_its_room(void **state) {
    (void)state;
    enum { SIZE = 9000 };
    const uint8_t *noise = make_noise(SIZE, 1);
    assert_true(literals_prepare(&code, make_skewed_bytes(SIZE, 1), SIZE, 1));
    for (int encoder = 0; encoder < 3; encoder++) {
        size_t size = 0;
        for (size_t room = 1; size == 0; room += 97) {
            const Passage passage = {noise, SIZE, true, test_malloc(room), room};
            size = encoder == 0   ? literals_deflate(&code, passage)
                   : encoder == 1 ? sparse_deflate(&sparse, &code, passage, SIZE_MAX)
                                  : general_deflate(&general, passage);
            if (size > 0)
                assert_inflates(passage, size);
            test_free(passage.result); // cmocka checks the guards at its ends
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sparse_bytes_of_any_length_come_back),
        cmocka_unit_test(sparse_gives_up_on_too_many_tokens),
        cmocka_unit_test(literals_come_back_whether_or_not_the_code_suits_them),
        cmocka_unit_test(general_bytes_of_any_length_come_back),
        cmocka_unit_test(general_bytes_depend_on_neither_the_address_nor_what_it_held),
        cmocka_unit_test(no_encoder_overruns_its_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

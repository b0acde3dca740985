// The PNG writer's own deflate, judged by zlib.
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "formats/write/png/filter.h"
#include "formats/write/png/huffman.h"
#include "formats/write/png/strip.h"
#include "tests/support/png_trials.h"
#include "tests/support/testing.h"

static const uint8_t ZERO_ROW[IMAGE_MAX_SIDE * 4];

static DeflatedStrip deflate_with(Image rows, Compression compression, Vectors vectors) {
    Error error;
    StripEncoder *encoder = strip_encoder_open(compression, &rows, vectors, &error);
    assert_non_null(encoder);
    Strip strip = {rows, ZERO_ROW, test_keep(malloc(strip_capacity(&rows))), {0}};
    strip_encode(encoder, &strip);
    strip_encoder_close(encoder);
    return strip.deflated;
}

// Returns the filtered bytes.
static uint8_t *assert_inflates(DeflatedStrip strip) {
    uint8_t *filtered = test_keep(malloc(strip.filtered_size + 1));
    z_stream stream = {.next_in = (uint8_t *)strip.bytes,
                       .avail_in = strip.size,
                       .next_out = filtered,
                       .avail_out = strip.filtered_size + 1};
    assert_int_equal(inflateInit2(&stream, -MAX_WBITS), Z_OK);
    assert_int_equal(inflate(&stream, Z_SYNC_FLUSH), Z_OK);
    assert_int_equal(stream.total_in, strip.size);
    assert_int_equal(stream.total_out, strip.filtered_size);
    assert_int_equal(stream.data_type, 128); // between two blocks, with no bit left over
    assert_int_equal(inflateEnd(&stream), Z_OK);
    assert_int_equal(strip.adler, adler32(1, filtered, strip.filtered_size));
    assert_int_equal(strip.crc,
                     crc32(crc32(0, (const uint8_t *)"IDAT", 4), strip.bytes, strip.size));
    return filtered;
}

// Returns the strip's size.
static size_t assert_comes_back(Image rows) {
    const DeflatedStrip strip = deflate_with(rows, COMPRESSION_FAST, VECTORS_PORTABLE);
    const size_t row_size = filtered_row_size(&rows);
    assert_int_equal(strip.filtered_size, rows.rows * row_size);
    const uint8_t *inflated = assert_inflates(strip);
    uint8_t *expected = test_keep(malloc(row_size));
    for (uint32_t i = 0; i < rows.rows; i++) {
        const Image row = image_rows(&rows, i, 1);
        const Filter filter = inflated[(i - i % strip_height(COMPRESSION_FAST, &rows)) * row_size];
        assert_true(filter == FILTER_NONE || filter == FILTER_UP);
        filter_rows(filter, &row, i == 0 ? ZERO_ROW : row.pixels - row.stride, expected);
        assert_memory_equal(inflated + i * row_size, expected, row_size);
    }
    for (Vectors vectors = VECTORS_PORTABLE + 1; vectors <= vectors_widest(); vectors++) {
        const DeflatedStrip other = deflate_with(rows, COMPRESSION_FAST, vectors);
        assert_int_equal(other.size, strip.size);
        assert_memory_equal(other.bytes, strip.bytes, strip.size);
    }
    return strip.size;
}

static void trial_pictures_come_back_alike_with_any_vectors(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        const size_t mark = test_mark();
        assert_comes_back(trial_picture_of_any_shape(&(Random){seed}, seed % 2 ? 200 : 100000));
        test_release(mark);
    }
}

static void runs_of_every_length_come_back(void **state) {
    (void)state;
    enum { WIDTH = 210 };
    for (uint32_t channels = 3; channels <= 4; channels++) {
        for (size_t zeros = 0; zeros < (size_t)WIDTH * channels; zeros++) {
            const size_t mark = test_mark();
            uint8_t row[WIDTH * 4] = {0};
            row[zeros] = 7;
            assert_comes_back((Image){row, sizeof row, WIDTH, 1, channels});
            test_release(mark);
        }
    }
}

static void bytes_that_the_sample_missed_still_fit(void **state) {
    (void)state;
    enum { SIZE = IMAGE_MAX_SIDE * 4 };
    uint8_t *row = test_keep(malloc(SIZE));
    const uint32_t step = sample_step(SIZE);
    for (uint32_t i = 0; i < SIZE; i++)
        row[i] = (uint8_t)(i / PIECE_BYTES % step == 0 ? 3 + i % 5 : 16 + i % 239);
    const size_t size = assert_comes_back((Image){row, SIZE, IMAGE_MAX_SIDE, 1, 4});
    assert_in_range(size, SIZE * 5 / 4, deflated_capacity(SIZE));
}

// Deflate's limit is two bits for the longest match.
static void blank_rows_come_near_the_limit(void **state) {
    (void)state;
    enum { WIDTH = 4096, ROWS = 16, LIMIT = WIDTH * 3 * ROWS / LONGEST_MATCH / 4 };
    const Image blank = {(uint8_t *)ZERO_ROW, 0, WIDTH, ROWS, 3};
    assert_in_range(assert_comes_back(blank), LIMIT, LIMIT * 3 / 2);
}

static void dots_stay_unfiltered_and_stripes_are_filtered(void **state) {
    (void)state;
    // A row of 32 pieces would put evenly spaced trials all in its first column, which is not
    // tried.
    enum { WIDTH = 256, ROWS = 100, ROW_BYTES = WIDTH * 4, SIZE = ROWS * ROW_BYTES };
    uint8_t *dots = test_keep(calloc(SIZE, 1)), *stripes = test_keep(calloc(SIZE, 1));
    Random random = {1};
    for (size_t i = 0; i < SIZE; i++) {
        dots[i] = random_below(&random, 20) == 0 ? 200 : 0;
        stripes[i] = i < ROW_BYTES ? (uint8_t)random_bits(&random) : stripes[i - ROW_BYTES];
    }
    const Image dotted = {dots, ROW_BYTES, WIDTH, ROWS, 4};
    const Image striped = {stripes, ROW_BYTES, WIDTH, ROWS, 4};
    uint8_t *filtered = test_keep(malloc(SIZE + ROWS));
    filter_strip(&dotted, ZERO_ROW, filtered);
    assert_int_equal(filtered[0], FILTER_NONE);
    filter_strip(&striped, ZERO_ROW, filtered);
    assert_int_equal(filtered[0], FILTER_UP);
    assert_in_range(assert_comes_back(dotted), 1, SIZE / 8);
    assert_in_range(assert_comes_back(striped), ROW_BYTES / 2, 2 * ROW_BYTES);
}

static void small_never_loses_to_fast(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        const size_t mark = test_mark();
        const Image rows = trial_picture_of_any_shape(&(Random){seed}, 30000);
        const DeflatedStrip small = deflate_with(rows, COMPRESSION_SMALL, vectors_widest());
        assert_inflates(small);
        assert_in_range(small.size, 1, deflate_with(rows, COMPRESSION_FAST, vectors_widest()).size);
        test_release(mark);
    }
}

// Huffman's own way, which knows no longest code: join the two rarest until one is left.
static uint64_t least_bits(const uint32_t *counts) {
    uint64_t weights[SYMBOL_COUNT], total = 0;
    size_t left = 0;
    for (size_t symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        if (counts[symbol] > 0)
            weights[left++] = counts[symbol];
    for (; left > 1; left--) {
        for (size_t last = left - 1; last + 2 >= left && last > 0; last--) {
            for (size_t i = 0; i < last; i++) {
                const uint64_t less = MIN_OF(weights[i], weights[last]);
                weights[i] = MAX_OF(weights[i], weights[last]);
                weights[last] = less;
            }
        }
        total += weights[left - 2] += weights[left - 1];
    }
    return total;
}

static void codes_are_complete_and_the_shortest(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 400; seed++) {
        Random random = {seed};
        uint32_t counts[SYMBOL_COUNT] = {[END_OF_BLOCK] = 1, [LONGEST_MATCH_SYMBOL] = 1};
        // With counts below 8, no code could be too long.
        const double most = seed % 2 ? 8 : 400000;
        for (uint64_t i = random_below(&random, seed * 2 + 1); i > 0; i--)
            counts[random_below(&random, SYMBOL_COUNT)] = (uint32_t)random_scale(&random, 1, most);
        BitString codes[SYMBOL_COUNT];
        huffman_build(counts, codes);
        uint64_t bits = 0, space = 0;
        for (size_t symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
            const bool occurs = counts[symbol] > 0;
            assert_in_range(codes[symbol].count, occurs, occurs ? LONGEST_CODE : 0);
            bits += (uint64_t)counts[symbol] * codes[symbol].count;
            space += (uint64_t)occurs << (LONGEST_CODE - codes[symbol].count);
        }
        assert_int_equal(space, 1 << LONGEST_CODE);
        const uint64_t least = least_bits(counts);
        assert_in_range(bits, least, seed % 2 ? least : least + least / 50);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trial_pictures_come_back_alike_with_any_vectors),
        cmocka_unit_test(runs_of_every_length_come_back),
        cmocka_unit_test(bytes_that_the_sample_missed_still_fit),
        cmocka_unit_test(blank_rows_come_near_the_limit),
        cmocka_unit_test(dots_stay_unfiltered_and_stripes_are_filtered),
        cmocka_unit_test(small_never_loses_to_fast),
        cmocka_unit_test(codes_are_complete_and_the_shortest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

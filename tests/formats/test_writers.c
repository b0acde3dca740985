// The writers, judged by an independent decoder.
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "formats/write/png/strip.h"
#include "tests/support/picture.h"
#include "tests/support/png_trials.h"
#include "tests/support/run.h"

typedef enum { NOISE, BLANK, STRIPES, SPECKS, GRAIN, TEXTURE_COUNT } Texture;

// Its rows are padded, as a back end's may be.
static Image make_image(uint32_t width, uint32_t height, uint32_t channels, Texture texture) {
    const size_t stride = (size_t)width * channels + 5;
    const Image image = {test_keep(malloc(stride * height)), stride, width, height, channels};
    uint32_t random = width * 31 + height;
    for (size_t i = 0; i < stride * height; i++) {
        random = random * 1664525 + 1013904223;
        const uint8_t noise = (uint8_t)(random >> 24);
        const uint8_t stripe = (uint8_t)((i % stride / channels + i / stride) / 40 % 2 * 200);
        const uint8_t speck = random >> 20 == 7 ? (uint8_t)i : 9;
        const uint8_t values[] = {noise, 255, stripe, speck, (uint8_t)(speck + noise % 11)};
        image.pixels[i] = values[texture];
    }
    return image;
}

// Each band is a copy that is freed at once, so a writer that holds on to one is caught.
static bool write_bands(Writer *writer, Image image, uint32_t band_rows, MemoryFile *memory,
                        Error *error) {
    bool written = true;
    for (uint32_t top = 0; written && top < image.rows; top += band_rows) {
        const size_t mark = test_mark();
        Image band = image;
        band.rows = MIN_OF(band_rows, image.rows - top);
        band.pixels = test_keep(malloc(band.rows * band.stride));
        memcpy(band.pixels, image_row(&image, top), band.rows * band.stride);
        const Band placed = band_of_pixels(band, top, image.rows);
        written = writer->write(writer, &placed, memory_file_sink(memory), error);
        memset(band.pixels, 0x5A, band.rows * band.stride);
        test_release(mark);
    }
    return written;
}

static Bytes encode_with(Writer *writer, Image image, uint32_t band_rows) {
    MemoryFile memory = {.limit = SIZE_MAX};
    Error error;
    if (!write_bands(writer, image, band_rows, &memory, &error))
        test_fail("%s", error.message);
    return (Bytes){test_keep(memory.data), memory.size};
}

static Writer *open_writer(const char *format, Compression compression, Pool *pool) {
    Error error;
    Writer *writer = image_format_named(format)->open(&(WriterOptions){compression, pool}, &error);
    if (!writer)
        test_fail("%s", error.message);
    return writer;
}

static Bytes encode(Image image, Compression compression, unsigned threads, uint32_t band_rows) {
    Error error;
    Pool *pool = pool_create(threads, &error);
    Writer *writer = open_writer("png", compression, pool);
    const Bytes bytes = encode_with(writer, image, band_rows);
    writer_close(writer);
    pool_destroy(pool);
    return bytes;
}

static void one_writer_keeps_every_pixel_of_any_shape(void **state) {
    (void)state;
    static const uint32_t SHAPES[][2] = {{1, 1},     {1, 60000}, {65535, 3}, {5, 7},
                                         {1024, 64}, {1024, 65}, {333, 301}};
    Writer *writers[] = {open_writer("png", COMPRESSION_FAST, NULL),
                         open_writer("PNG", COMPRESSION_SMALL, NULL),
                         open_writer("ppm", COMPRESSION_FAST, NULL)};
    for (size_t w = 0; w < COUNT_OF(writers); w++) {
        for (uint32_t variant = 0; variant < COUNT_OF(SHAPES) * TEXTURE_COUNT; variant++) {
            const size_t mark = test_mark();
            const uint32_t *shape = SHAPES[variant / TEXTURE_COUNT];
            const uint32_t channels = w < 2 && variant % 3 == 0 ? 4 : 3;
            const Image image = make_image(shape[0], shape[1], channels, variant % TEXTURE_COUNT);
            const Bytes file = encode_with(writers[w], image, 100);
            assert_pictures_equal(picture_decode(file.data, file.size), image);
            test_release(mark);
        }
        writer_close(writers[w]);
    }
}

static void png_bytes_depend_on_neither_threads_nor_bands(void **state) {
    (void)state;
    static const uint32_t BAND_ROWS[] = {1, 63, 64, 65, 128, 399};
    for (Texture texture = STRIPES; texture <= GRAIN; texture++) {
        const Compression compression = texture == SPECKS ? COMPRESSION_SMALL : COMPRESSION_FAST;
        const Image image = make_image(1024, 400, 3, texture);
        const Bytes expected = encode(image, compression, 1, image.rows);
        for (unsigned i = 0; i < COUNT_OF(BAND_ROWS); i++) {
            const Bytes actual = encode(image, compression, 1 + i, BAND_ROWS[i]);
            assert_int_equal(actual.size, expected.size);
            assert_memory_equal(actual.data, expected.data, expected.size);
        }
    }
}

// One strip, as a GPU would hand it over.
static Band compressed_band(Image image, uint32_t top) {
    const uint32_t rows = MIN_OF(strip_height(COMPRESSION_FAST, &image), image.rows - top);
    Strip *strip = test_keep(calloc(1, sizeof *strip));
    strip->rows = image_rows(&image, top, rows);
    strip->above = top > 0 ? image_row(&image, top - 1) : test_keep(calloc(image.stride, 1));
    strip->memory = test_keep(malloc(strip_capacity(&strip->rows)));
    Error error;
    StripEncoder *encoder =
        strip_encoder_open(COMPRESSION_FAST, &strip->rows, VECTORS_PORTABLE, &error);
    assert_non_null(encoder);
    strip_encode(encoder, strip);
    strip_encoder_close(encoder);
    return (Band){{NULL, 0, image.width, rows, image.channels},
                  top,
                  image.rows,
                  &strip->deflated,
                  1,
                  top + rows < image.rows ? image_row(&image, top + rows - 1) : NULL};
}

static void png_bytes_do_not_depend_on_which_bands_came_compressed(void **state) {
    (void)state;
    const Image image = make_image(1024, 700, 4, GRAIN);
    const uint32_t strip_rows = strip_height(COMPRESSION_FAST, &image);
    const Bytes expected = encode(image, COMPRESSION_FAST, 1, image.rows);
    Error error;
    Pool *pool = pool_create(2, &error);
    Writer *writer = open_writer("png", COMPRESSION_FAST, pool);
    for (Random random = {0}, seed = {0}; seed.state < 8; seed.state++) {
        MemoryFile file = {.limit = SIZE_MAX};
        Band band;
        for (uint32_t top = 0; top < image.rows; top = band_end(&band)) {
            const uint32_t wanted = strip_rows - top % strip_rows + (random_below(&random, 3) == 0);
            band = top % strip_rows == 0 && random_below(&random, 2)
                       ? compressed_band(image, top)
                       : band_of_pixels(image_rows(&image, top, MIN_OF(wanted, image.rows - top)),
                                        top, image.rows);
            assert_true(writer->write(writer, &band, memory_file_sink(&file), &error));
        }
        assert_int_equal(file.size, expected.size);
        assert_memory_equal(test_keep(file.data), expected.data, expected.size);
    }
    writer_close(writer);
    pool_destroy(pool);
}

static void only_fast_png_takes_compressed_bands(void **state) {
    (void)state;
    Writer *writers[] = {open_writer("png", COMPRESSION_FAST, NULL),
                         open_writer("png", COMPRESSION_SMALL, NULL),
                         open_writer("ppm", COMPRESSION_FAST, NULL)};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        assert_int_equal(writers[i]->takes_compressed, i == 0);
        writer_close(writers[i]);
    }
}

static void pngcheck_accepts_every_kind_of_strip(void **state) {
    (void)state;
    require_program("pngcheck");
    for (uint32_t variant = 0; variant < 2 * TEXTURE_COUNT; variant++) {
        const Image image = make_image(700, 520, 3 + variant % 2, variant % TEXTURE_COUNT);
        const Bytes file = encode(image, variant / TEXTURE_COUNT, 2, 77);
        assert_succeeds(run_shell("pngcheck %s", file_write("out.png", file.data, file.size)));
    }
}

static void small_is_smaller_than_fast(void **state) {
    (void)state;
    const Image image = make_image(600, 600, 3, STRIPES);
    assert_true(encode(image, COMPRESSION_SMALL, 1, 600).size <
                encode(image, COMPRESSION_FAST, 1, 600).size);
    // Here zlib alone is not.
    const Run small = run_circler("render", "hypnosis", "--frames=0", "-s", "2048",
                                  "--compression=small", "-o", "-");
    const Run fast = run_circler("render", "hypnosis", "--frames=0", "-s", "2048", "-o", "-");
    assert_in_range(assert_succeeds(small).out_size, 1, assert_succeeds(fast).out_size);
    assert_pictures_equal(picture_decode(small.out, small.out_size),
                          picture_decode(fast.out, fast.out_size));
}

static size_t size_by_libpng(Image image) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image.width,
                     .height = image.rows,
                     .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = 0;
    assert_true(png_image_write_get_memory_size(png, size, 0, image.pixels, 0, NULL));
    return size;
}

// Blank, flat, sparse and soft pictures. Patterns such as `pattern` are known to be larger.
static void fast_files_are_near_libpng_in_size(void **state) {
    (void)state;
    static const char *const PICTURES[][2] = {{"rgb", "0"},  {"fireworks", "40"}, {"rand10k", "0"},
                                              {"snow", "0"}, {"snow", "30"},      {"snow", "80"}};
    for (size_t i = 0; i < COUNT_OF(PICTURES); i++) {
        const Run run = run_circler("render", PICTURES[i][0], "--frames", PICTURES[i][1],
                                    "--backend=cpu", "-o", "-");
        assert_succeeds(run);
        const size_t size = size_by_libpng(picture_decode(run.out, run.out_size));
        assert_in_range(run.out_size, 1, size * 14 / 10 + 4096);
    }
}

static void a_failing_sink_is_reported_and_the_writer_recovers(void **state) {
    (void)state;
    Error error;
    Pool *pool = pool_create(3, &error);
    Writer *writer = open_writer("png", COMPRESSION_FAST, pool);
    const Image image = make_image(1024, 500, 3, NOISE);
    const size_t size = encode_with(writer, image, 200).size;
    const size_t limits[] = {0, 20, size / 2, size - 1};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        MemoryFile memory = {.limit = limits[i]};
        assert_false(write_bands(writer, image, 200, &memory, &error));
        assert_string_equal(error.message, "the sink is full");
        free(memory.data);
    }
    const Bytes file = encode_with(writer, image, 200);
    assert_pictures_equal(picture_decode(file.data, file.size), image);
    writer_close(writer);
    pool_destroy(pool);
}

static void ppm_refuses_alpha(void **state) {
    (void)state;
    Writer *writer = open_writer("ppm", COMPRESSION_FAST, NULL);
    MemoryFile memory = {.limit = 0};
    Error error;
    assert_false(write_bands(writer, make_image(2, 2, 4, BLANK), 2, &memory, &error));
    assert_contains(error.message, "transparency");
    writer_close(writer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_writer_keeps_every_pixel_of_any_shape),
        cmocka_unit_test(png_bytes_depend_on_neither_threads_nor_bands),
        cmocka_unit_test(png_bytes_do_not_depend_on_which_bands_came_compressed),
        cmocka_unit_test(only_fast_png_takes_compressed_bands),
        scratch_test(pngcheck_accepts_every_kind_of_strip),
        scratch_test(small_is_smaller_than_fast),
        scratch_test(fast_files_are_near_libpng_in_size),
        cmocka_unit_test(a_failing_sink_is_reported_and_the_writer_recovers),
        cmocka_unit_test(ppm_refuses_alpha),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

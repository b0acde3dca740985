// PNG files from the GPU's compressed bands: byte for byte the CPU's, and read back by libpng.
#include <stdlib.h>
#include <string.h>

#include "formats/write/png/filter.h"
#include "tests/support/gpu.h"
#include "tests/support/picture.h"
#include "tests/support/png_trials.h"

// All are used for picture after picture, so whatever one leaves behind would spoil the next.
typedef struct {
    Pool *pool;
    Writer *writer;
    Backend *cpu, *roomy, *cramped;
    bool is_small; // for compute-sanitizer
} Tools;

static void require(bool succeeded, const Error *error) {
    if (!succeeded)
        test_fail("%s", error->message);
}

static Tools open_tools(void) {
    require_gpu();
    Error error;
    Tools tools = {.pool = pool_create(8, &error), .is_small = getenv("CIRCLER_SMALL_TESTS")};
    BackendOptions options = {.pool = tools.pool, .may_compress = true};
    tools.writer = png_writer_open(&(WriterOptions){.pool = tools.pool}, &error);
    tools.cpu = cpu_backend_open(&options, &error);
    tools.roomy = gpu_backend_open(&options, &error);
    options.memory = BACKEND_LEAST_MEMORY;
    tools.cramped = gpu_backend_open(&options, &error);
    require(tools.pool && tools.writer && tools.cpu && tools.roomy && tools.cramped, &error);
    return tools;
}

static void close_tools(const Tools *tools) {
    backend_close(tools->cpu);
    backend_close(tools->roomy);
    backend_close(tools->cramped);
    writer_close(tools->writer);
    pool_destroy(tools->pool);
}

// With `turns`, the CPU now and then draws some rows, as under --backend auto.
static Bytes file_from(const Tools *tools, Backend *backend, const Frame *frame, Random *turns) {
    MemoryFile file = {.limit = SIZE_MAX};
    const uint32_t height = frame->canvas.height;
    Error error;
    Band band;
    for (uint32_t top = 0; top < height; top = band_end(&band)) {
        const bool is_cpu_turn = turns && random_below(turns, 3) == 0;
        Backend *side = is_cpu_turn ? tools->cpu : backend;
        require(side->draw(side, frame, top, &band, &error), &error);
        if (is_cpu_turn)
            band.image.rows = 1 + (uint32_t)random_below(turns, DIVIDE_UP(band.image.rows, 2));
        if (!turns)
            assert_int_equal(band.strips != NULL, backend != tools->cpu);
        require(tools->writer->write(tools->writer, &band, memory_file_sink(&file), &error),
                &error);
    }
    return (Bytes){test_keep(file.data), file.size};
}

static void assert_same_file(Bytes actual, Bytes expected, const char *what, const char *how) {
    size_t same = 0;
    while (same < MIN_OF(actual.size, expected.size) && actual.data[same] == expected.data[same])
        same++;
    if (same < MAX_OF(actual.size, expected.size))
        test_fail("%s, %s: %zu bytes against the CPU's %zu, which differ from byte %zu", what, how,
                  actual.size, expected.size, same);
}

static void assert_files_match(const Tools *tools, const Frame *frame, Random *random,
                               const char *what) {
    const Bytes expected = file_from(tools, tools->cpu, frame, NULL);
    const Bytes file = file_from(tools, tools->roomy, frame, NULL);
    assert_same_file(file, expected, what, "default memory");
    assert_same_file(file_from(tools, tools->cramped, frame, NULL), expected, what, "least memory");
    assert_same_file(file_from(tools, tools->cramped, frame, random), expected, what, "by turns");
    const Image drawn = draw_with(tools->cpu, frame, what);
    test_keep(drawn.pixels);
    assert_pictures_equal(picture_decode(file.data, file.size), drawn);
}

// A picture as a frame, with one hard circle on each pixel.
typedef struct {
    Image image;
    Canvas canvas;
} Dots;

static void dots_read(const void *source, uint64_t first, size_t count, Disc *discs,
                      Color *colors) {
    const Dots *dots = source;
    const Image *image = &dots->image;
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = (uint32_t)((first + i) / image->width);
        const uint32_t column = (uint32_t)((first + i) % image->width);
        const uint8_t *pixel = image_row(image, row) + (size_t)column * image->channels;
        discs[i] = disc_place(&dots->canvas, column + 0.5, image->rows - row - 0.5, 0.25);
        colors[i] = (Color){(float)pixel[0] / 255, (float)pixel[1] / 255, (float)pixel[2] / 255,
                            image->channels == 4 ? (float)pixel[3] / 255 : 1};
    }
}

static void assert_picture_matches(const Tools *tools, Image image, Random *random) {
    Dots dots = {image, canvas_make(image.width, image.rows, EDGES_HARD, false)};
    if (image.channels == 4)
        dots.canvas.background_top = dots.canvas.background_bottom = (Color){0, 0, 0, 0};
    FunctionTable table;
    const Layer layer =
        layer_of_function(&table, (uint64_t)image.width * image.rows, dots_read, &dots);
    assert_files_match(tools, &(Frame){dots.canvas, &layer, 1, .density = NULL}, random,
                       test_text("%u x %u x %u", image.width, image.rows, image.channels));
}

static void trial_pictures_match(void **state) {
    (void)state;
    const Tools tools = open_tools();
    for (uint64_t seed = 0; seed < (tools.is_small ? 6 : 150); seed++) {
        const size_t mark = test_mark();
        Random random = {seed};
        const uint32_t most_pixels = tools.is_small ? 20000 : seed % 4 == 0 ? 300 : 300000;
        assert_picture_matches(&tools, trial_picture_of_any_shape(&random, most_pixels), &random);
        test_release(mark);
    }
    close_tools(&tools);
}

static void random_frames_match(void **state) {
    (void)state;
    const Tools tools = open_tools();
    for (uint64_t seed = 0; seed < (tools.is_small ? 2 : 100); seed++) {
        const size_t mark = test_mark();
        RandomFrame *made =
            seed % 25 == 24 ? random_frame_make_large(seed) : random_frame_make(seed);
        assert_files_match(&tools, &made->frame, &(Random){seed}, made->description);
        random_frame_free(made);
        test_release(mark);
    }
    close_tools(&tools);
}

// Noise takes the most room, and so comes back in several bands.
static void noise_matches(void **state) {
    (void)state;
    const Tools tools = open_tools();
    Random random = {1};
    const Image image = trial_picture(&random, 1500, tools.is_small ? 50 : 1200, 3);
    for (size_t i = 0; i < image.stride * image.rows; i++)
        image.pixels[i] = (uint8_t)random_bits(&random);
    assert_picture_matches(&tools, image, &random);
    close_tools(&tools);
}

// Strips of dots, which are left unfiltered, take turns with strips of upright stripes.
static void strips_that_change_filter_match(void **state) {
    (void)state;
    enum { WIDTH = 701, STRIPS = 4 };
    const uint32_t rows = strip_rows_for(WIDTH * 3);
    Random random = {3};
    const Image image = trial_picture(&random, WIDTH, STRIPS * rows, 3);
    for (uint32_t row = 0; row < image.rows; row++)
        for (size_t i = 0; i < image.stride; i++)
            image.pixels[row * image.stride + i] = row / rows % 2 ? (uint8_t)(i * i / 7)
                                                   : random_below(&random, 20) == 0 ? 200
                                                                                    : 0;
    uint8_t *filtered = test_keep(malloc(rows * filtered_row_size(&image)));
    for (uint32_t i = 1; i < STRIPS; i++) {
        const Image strip = image_rows(&image, i * rows, rows);
        filter_strip(&strip, strip.pixels - strip.stride, filtered);
        assert_int_equal(filtered[0], i % 2 ? FILTER_UP : FILTER_NONE);
    }
    const Tools tools = open_tools();
    assert_picture_matches(&tools, image, &random);
    close_tools(&tools);
}

// The longest runs, the most pieces in a strip, and more strips than one launch takes.
static void extreme_shapes_match(void **state) {
    (void)state;
    static const uint32_t SHAPES[][2] = {{1, 1},     {IMAGE_MAX_SIDE, 2},   {1, IMAGE_MAX_SIDE},
                                         {49151, 5}, {IMAGE_MAX_SIDE, 270}, {32, 2049}};
    const Tools tools = open_tools();
    Random random = {2};
    for (uint32_t i = 0; i < (tools.is_small ? 4 : 2 * COUNT_OF(SHAPES)); i++) {
        const size_t mark = test_mark();
        const uint32_t width = SHAPES[i / 2][0], height = SHAPES[i / 2][1];
        Frame empty = {.canvas = canvas_make(width, height, EDGES_HARD, false)};
        empty.canvas.background_top = (Color){0.9F, 0.2F, 0, i % 2 ? 0.5F : 1};
        assert_files_match(&tools, &empty, &random, test_text("%u x %u, empty", width, height));
        if (!tools.is_small && width * height < 1000000)
            assert_picture_matches(&tools, trial_picture(&random, width, height, 3 + i % 2),
                                   &random);
        test_release(mark);
    }
    close_tools(&tools);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trial_pictures_match), cmocka_unit_test(random_frames_match),
        cmocka_unit_test(noise_matches),        cmocka_unit_test(strips_that_change_filter_match),
        cmocka_unit_test(extreme_shapes_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

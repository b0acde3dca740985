// The GPU back end against the serial painter, and byte for byte against the CPU back end.
#include <stdlib.h>

#include "kernels/cuda/resident.h"
#include "kernels/gpu.h"
#include "tests/support/gpu.h"
#include "tests/support/random_frame.h"

// compute-sanitizer slows kernels a hundredfold, so its runs take fewer and smaller cases.
static bool is_small_run(void) {
    return getenv("CIRCLER_SMALL_TESTS") != NULL;
}

typedef struct {
    Pool *pool;
    Backend *roomy, *cramped, *exact;
} Backends;

static Backend *open_gpu(BackendOptions options) {
    Error error;
    Backend *backend = gpu_backend_open(&options, &error);
    if (!backend)
        test_fail("%s", error.message);
    return backend;
}

// The same back ends draw frame after frame, so whatever one leaves behind would spoil the next.
static Backends open_backends(void) {
    require_gpu();
    Error error;
    Pool *pool = pool_create(8, &error);
    assert_non_null(pool);
    return (Backends){pool, open_gpu((BackendOptions){.pool = pool}),
                      open_gpu((BackendOptions){.memory = BACKEND_LEAST_MEMORY}),
                      open_gpu((BackendOptions){.pool = pool, .exact = true})};
}

static void close_backends(const Backends *gpu) {
    backend_close(gpu->roomy);
    backend_close(gpu->cramped);
    backend_close(gpu->exact);
    pool_destroy(gpu->pool);
}

static void assert_draws_as_cpu(const Backends *gpu, Backend *backend, const Frame *frame,
                                const Image *serial, const char *what) {
    const BackendOptions options = {.pool = gpu->pool, .exact = backend == gpu->exact};
    Image drawn = draw_with(backend, frame, what);
    if (serial)
        assert_within_contract(&drawn, serial, what);
    Image cpu = draw_once(cpu_backend_open, &options, frame, what);
    assert_identical(&drawn, &cpu, what);
    free(drawn.pixels);
    free(cpu.pixels);
}

static void assert_all_draw_rightly(const Backends *gpu, const Frame *frame, const char *what) {
    Image serial = draw_once(serial_backend_open, NULL, frame, what);
    assert_draws_as_cpu(gpu, gpu->roomy, frame, &serial, what);
    assert_draws_as_cpu(gpu, gpu->cramped, frame, &serial, test_text("%s, least memory", what));
    assert_draws_as_cpu(gpu, gpu->exact, frame, &serial, test_text("%s, exact", what));
    free(serial.pixels);
}

static void assert_seeds_draw_rightly(RandomFrame *make(uint64_t), uint64_t seeds) {
    const Backends gpu = open_backends();
    for (uint64_t seed = 0; seed < seeds; seed++) {
        RandomFrame *random = make(seed);
        assert_all_draw_rightly(&gpu, &random->frame, random->description);
        random_frame_free(random);
    }
    close_backends(&gpu);
}

static void random_frames_match(void **state) {
    (void)state;
    assert_seeds_draw_rightly(random_frame_make, is_small_run() ? 40 : 300);
}

static void large_random_frames_match(void **state) {
    (void)state;
    assert_seeds_draw_rightly(random_frame_make_large, is_small_run() ? 1 : 12);
}

// Circles strewn over a canvas. One in `large_every` has the large radius.
typedef struct {
    Canvas canvas;
    double radius, large_radius, alpha;
    uint64_t large_every;
} Strewn;

static void strewn_read(const void *source, uint64_t first, size_t count, Disc *discs,
                        Color *colors) {
    const Strewn *strewn = source;
    for (size_t i = 0; i < count; i++) {
        Random random = {first + i};
        random.state = random_bits(&random);
        const double x = random_between(&random, 0, strewn->canvas.width);
        const double y = random_between(&random, 0, strewn->canvas.height);
        const bool is_large = strewn->large_every && (first + i) % strewn->large_every == 0;
        discs[i] =
            disc_place(&strewn->canvas, x, y, is_large ? strewn->large_radius : strewn->radius);
        const uint64_t bits = random_bits(&random);
        colors[i] = (Color){(float)(bits & 1), (float)(bits >> 1 & 1), (float)(bits >> 2 & 1),
                            (float)strewn->alpha};
    }
}

static Layer function_layer(uint64_t first, uint64_t count, Shading shading, CircleFunction *make,
                            const void *source) {
    Layer layer = layer_of_function(test_keep(malloc(sizeof(FunctionTable))), count, make, source);
    layer.first = first;
    layer.shading = shading;
    return layer;
}

static Frame strewn_frame(const Strewn *strewn, uint64_t count, Layer *layer) {
    *layer = function_layer(0, count, SHADING_FLAT, strewn_read, strewn);
    return (Frame){strewn->canvas, layer, 1, .density = NULL};
}

// Batches, masks, chunks, upload pieces and slabs all change at powers of two.
static void counts_around_every_boundary_match(void **state) {
    (void)state;
    const Backends gpu = open_backends();
    for (uint64_t power = 32; power <= (is_small_run() ? 1 << 18 : 1 << 21); power *= 2) {
        // About four layers on each pixel, so that a lost or misplaced circle shows.
        const uint32_t side = (uint32_t)sqrt((double)power) + 3;
        const Strewn strewn = {canvas_make(side, side, EDGES_HARD, false), 1.1, 0, 0.6, 0};
        for (uint64_t count = power - 1; count <= power + 1; count++) {
            Layer layer;
            const Frame frame = strewn_frame(&strewn, count, &layer);
            assert_draws_as_cpu(&gpu, gpu.roomy, &frame, NULL,
                                test_text("%llu circles", (unsigned long long)count));
        }
    }
    close_backends(&gpu);
}

// A tile starts again when it meets one, which must neither lose nor repeat what it had painted.
static void giants_deep_among_small_circles_match(void **state) {
    (void)state;
    const Backends gpu = open_backends();
    const uint64_t counts[] = {300, 20000, 400000}; // the last is two slabs in the least memory
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const uint32_t side = (uint32_t)sqrt((double)counts[i]) + 40;
        const Strewn strewn = {canvas_make(side, side, (Edges)(i % 2), false), 1.1, 1e6, 0.3,
                               counts[i] / 2 + 1};
        Layer layer;
        const Frame frame = strewn_frame(&strewn, counts[i], &layer);
        assert_all_draw_rightly(&gpu, &frame,
                                test_text("%llu circles", (unsigned long long)counts[i]));
    }
    close_backends(&gpu);
}

// The giant's edge runs down the middle of a column of tiles, so it fills none of their bins.
static void giant_edge_read(const void *source, uint64_t first, size_t count, Disc *discs,
                            Color *colors) {
    const Strewn *strewn = source;
    const uint64_t giant = 100000;
    strewn_read(source, first, count, discs, colors);
    if (giant >= first && giant < first + count)
        discs[giant - first] =
            disc_place(&strewn->canvas, 335.3 + strewn->large_radius, 300, strewn->large_radius);
}

static void a_giants_edge_among_small_circles_matches(void **state) {
    (void)state;
    const Backends gpu = open_backends();
    for (Edges edges = 0; edges < 2; edges++) {
        const Strewn strewn = {canvas_make(640, 640, edges, false), 1.1, 1e7, 0.5, 0};
        const Layer layer = function_layer(0, 140000, SHADING_FLAT, giant_edge_read, &strewn);
        const Frame frame = {strewn.canvas, &layer, 1, .density = NULL};
        assert_draws_as_cpu(&gpu, gpu.roomy, &frame, NULL, "a giant's edge");
    }
    close_backends(&gpu);
}

// Each tile has a list to itself. The counts make large chunks, and then the most in one slab.
static void longest_lists_of_single_tiles_match(void **state) {
    (void)state;
    const Backends gpu = open_backends();
    const uint64_t counts[] = {1100000, 1 << 22};
    for (size_t i = 0; i < COUNT_OF(counts) - is_small_run(); i++) {
        const Strewn strewn = {canvas_make(1024, 1000, (Edges)i, false), 0.7, 0, 0.4, 0};
        Layer layer;
        const Frame frame = strewn_frame(&strewn, counts[i], &layer);
        assert_draws_as_cpu(&gpu, gpu.roomy, &frame, NULL,
                            test_text("%llu circles", (unsigned long long)counts[i]));
    }
    close_backends(&gpu);
}

// The more large circles a chunk has, the coarser its bins must be for its lists to fit.
static void every_coarseness_of_lists_matches(void **state) {
    (void)state;
    const Backends gpu = open_backends();
    for (uint64_t every = 1; every <= 1024; every *= is_small_run() ? 1024 : 4) {
        const Strewn strewn = {canvas_make(1000, 1000, EDGES_SMOOTH, false), 1, 2000, 0.05, every};
        Layer layer;
        const Frame frame = strewn_frame(&strewn, 300000, &layer);
        assert_draws_as_cpu(&gpu, gpu.roomy, &frame, NULL,
                            test_text("one large in %llu", (unsigned long long)every));
    }
    close_backends(&gpu);
}

// Most circles lie in a few heaps, whose sizes run from a pixel to several tiles.
static void heaped_read(const void *source, uint64_t first, size_t count, Disc *discs,
                        Color *colors) {
    const Canvas *canvas = &((const Strewn *)source)->canvas;
    strewn_read(source, first, count, discs, colors);
    for (size_t i = 0; i < count; i++) {
        Random random = {~(first + i)};
        const unsigned heap = (unsigned)(random_bits(&random) % 8);
        if (heap > 5)
            continue;
        const double spread = 1 << heap;
        const double x = random_between(&random, -1, 1) + random_between(&random, -1, 1);
        const double y = random_between(&random, -1, 1) + random_between(&random, -1, 1);
        discs[i] =
            disc_place(canvas, canvas->width * (heap / 5.0) + spread * x,
                       canvas->height * (heap * 2 % 6 + 1) / 5.0 + spread * y, discs[i].radius);
    }
}

// Crowded tiles are painted in parts, and must hand their pixels on from slab to slab.
static void crowded_tiles_match(void **state) {
    (void)state;
    const Backends gpu = open_backends();
    const struct {
        uint32_t width, height;
        double radius, large_radius, alpha;
        uint64_t count;
    } cases[] = {
        {333, 211, 1.5, 1e6, 0.01, 140000},    {1100, 70, 0.4, 40, 0.9, 140000},
        {45, 37, 1.1, 9, 0.5, 140000},         {1921, 1081, 0.4, 300, 1, 1100000},
        {1000, 1000, 2.5, 1e6, 0.002, 900000}, {4200, 2100, 0.7, 20, 0.05, 5000000},
    };
    for (size_t i = 0; i < (is_small_run() ? 2 : COUNT_OF(cases)); i++) {
        const uint64_t count = cases[i].count;
        Strewn strewn = {canvas_make(cases[i].width, cases[i].height, (Edges)(i % 3 == 2), false),
                         cases[i].radius, cases[i].large_radius, cases[i].alpha, 50001};
        strewn.canvas.background_top.alpha = (float)(i % 2);
        Layer layers[] = {
            function_layer(0, count, SHADING_SNOW, heaped_read, &strewn),
            function_layer(count, 1000, SHADING_FLAT, strewn_read, &strewn),
            function_layer(count + 1000, 140000, SHADING_SOFT, heaped_read, &strewn),
            function_layer(count + 141000, count, SHADING_FLAT, heaped_read, &strewn)};
        layers[2].stroke = (Stroke){0.6F * (float)(i % 2), {0, 0, 0, 1}};
        const Frame frame = {strewn.canvas, layers, COUNT_OF(layers), .density = NULL};
        const char *what = test_text("heaps on %u x %u", cases[i].width, cases[i].height);
        assert_draws_as_cpu(&gpu, gpu.roomy, &frame, NULL, what);
        if (!is_small_run() && count < 2000000) {
            assert_draws_as_cpu(&gpu, gpu.cramped, &frame, NULL, what);
            assert_draws_as_cpu(&gpu, gpu.exact, &frame, NULL, what);
        }
    }
    close_backends(&gpu);
}

// Under the least memory, even one row of tiles has to be drawn in several windows.
static void widest_picture_matches_with_every_sum(void **state) {
    (void)state;
    const Backends gpu = open_backends();
    for (Blend blend = BLEND_OVER; blend <= BLEND_ADD; blend++) {
        Strewn strewn = {canvas_make(IMAGE_MAX_SIDE, 37, EDGES_SMOOTH, false), 1.4, 90, 0.3, 999};
        strewn.canvas.blend = blend;
        strewn.canvas.background_top = (Color){0, 0, 0, 0};
        strewn.canvas.background_bottom = (Color){0, 0, 0.5F, 1};
        Layer layer;
        const Frame frame = strewn_frame(&strewn, 300000, &layer);
        assert_draws_as_cpu(&gpu, gpu.cramped, &frame, NULL, "the widest picture");
    }
    close_backends(&gpu);
}

static void picture_of_several_downloads_matches(void **state) {
    (void)state;
    const Backends gpu = open_backends();
    const Strewn strewn = {canvas_make(4099, 3001, EDGES_HARD, false), 3, 200, 0.5, 500};
    Layer layer;
    const Frame frame = strewn_frame(&strewn, is_small_run() ? 100 : 400000, &layer);
    assert_draws_as_cpu(&gpu, gpu.roomy, &frame, NULL, "a large picture");
    assert_draws_as_cpu(&gpu, gpu.cramped, &frame, NULL, "a large picture, least memory");
    close_backends(&gpu);
}

// Only the last region stays open after the front layer, and so the back one must still be read.
static void regions_close_each_by_itself(void **state) {
    (void)state;
    const Backends gpu = open_backends();
    const uint32_t sizes[][2] = {{4200, 60}, {60, 4200}, {4200, 4200}};
    for (size_t i = 0; i < COUNT_OF(sizes) - is_small_run(); i++) {
        const uint32_t width = sizes[i][0], height = sizes[i][1];
        const Strewn back = {canvas_make(width, height, EDGES_SMOOTH, false), 1.5, 0, 0.5, 0};
        const Disc disc = disc_place(&back.canvas, 0, height, hypot(width, height) - 60);
        const Layer layers[] = {
            function_layer(0, 140000, SHADING_SNOW, strewn_read, &back),
            {140000, 1, SHADING_FLAT, .discs = &disc, .colors = &(Color){0, 1, 0, 1}}};
        const Frame frame = {back.canvas, layers, 2, .density = NULL};
        assert_draws_as_cpu(&gpu, gpu.roomy, &frame, NULL, test_text("%u x %u", width, height));
    }
    close_backends(&gpu);
}

// Every circle covers every tile and none is hidden, so the picture is the colour of any one pixel.
static void more_pairs_than_32_bits_hold_fit_the_least_memory(void **state) {
    (void)state;
    require_gpu();
    if (is_small_run())
        test_skip("too slow under a sanitizer");
    enum { SIDE = 1024, TILES = (SIDE / 32) * (SIDE / 32) };
    const uint64_t count = (UINT64_C(1) << 32) / TILES + 1000;
    const Strewn whole = {canvas_make(SIDE, SIDE, EDGES_HARD, false), 2 * SIDE, 0, 1e-6, 0};
    Layer layer;
    Frame frame = strewn_frame(&whole, count, &layer);
    const BackendOptions least = {.memory = BACKEND_LEAST_MEMORY};
    Image drawn = draw_once(gpu_backend_open, &least, &frame, "2^32 pairs");
    frame.canvas = canvas_make(1, 1, EDGES_HARD, false);
    Image pixel = draw_once(cpu_backend_open, NULL, &frame, "one pixel of them");
    assert_in_range(pixel.pixels[0], 100, 160);
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        assert_memory_equal(&drawn.pixels[3 * i], pixel.pixels, 3);
    free(drawn.pixels);
    free(pixel.pixels);
}

static void must_not_be_read(const void *source, uint64_t first, size_t count, Disc *discs,
                             Color *colors) {
    (void)source, (void)discs, (void)colors;
    test_fail("%zu hidden circles were read, from %llu", count, (unsigned long long)first);
}

static void hidden_circles_are_never_read(void **state) {
    (void)state;
    const Backends gpu = open_backends();
    const Strewn cover = {canvas_make(333, 111, EDGES_SMOOTH, false), 500, 0, 0.5, 0};
    const uint64_t hidden = FRAME_MAX_CIRCLES - 100;
    const Layer layers[] = {function_layer(0, hidden, SHADING_SNOW, must_not_be_read, NULL),
                            function_layer(hidden, 100, SHADING_FLAT, strewn_read, &cover)};
    const Frame frame = {cover.canvas, layers, 2, .density = NULL};
    Layer front;
    const Frame front_only = strewn_frame(&cover, 100, &front);
    Image drawn = draw_with(gpu.cramped, &frame, "hidden circles");
    Image expected = draw_with(gpu.cramped, &front_only, "their cover");
    assert_identical(&drawn, &expected, "hidden circles");
    free(drawn.pixels);
    free(expected.pixels);
    close_backends(&gpu);
}

static void resident_frames_match_streamed_ones(void **state) {
    (void)state;
    const Backends gpu = open_backends();
    for (uint64_t seed = 0; seed < (is_small_run() ? 8 : 40); seed++) {
        RandomFrame *random = random_frame_make(seed);
        Error error;
        Image image;
        bool is_unfit;
        ResidentFrame *resident =
            resident_open(&random->frame, &(BackendOptions){0}, &is_unfit, &error);
        if (!resident || !resident_upload(resident, &error) || !resident_draw(resident, &error) ||
            !resident_download(resident, &image, &error))
            test_fail("%s: %s", random->description, error.message);
        Image streamed = draw_with(gpu.roomy, &random->frame, random->description);
        assert_identical(&image, &streamed, random->description);
        free(streamed.pixels);
        resident_close(resident);
        random_frame_free(random);
    }
    close_backends(&gpu);
}

static void a_missing_device_is_named(void **state) {
    (void)state;
    require_gpu();
    Error error;
    assert_null(gpu_backend_open(&(BackendOptions){.device = 99}, &error));
    assert_contains(error.message, "there is no GPU 99");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_frames_match),
        cmocka_unit_test(large_random_frames_match),
        cmocka_unit_test(counts_around_every_boundary_match),
        cmocka_unit_test(giants_deep_among_small_circles_match),
        cmocka_unit_test(a_giants_edge_among_small_circles_matches),
        cmocka_unit_test(longest_lists_of_single_tiles_match),
        cmocka_unit_test(every_coarseness_of_lists_matches),
        cmocka_unit_test(crowded_tiles_match),
        cmocka_unit_test(widest_picture_matches_with_every_sum),
        cmocka_unit_test(picture_of_several_downloads_matches),
        cmocka_unit_test(regions_close_each_by_itself),
        cmocka_unit_test(more_pairs_than_32_bits_hold_fit_the_least_memory),
        cmocka_unit_test(hidden_circles_are_never_read),
        cmocka_unit_test(resident_frames_match_streamed_ones),
        cmocka_unit_test(a_missing_device_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

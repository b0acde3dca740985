// Points drawn through pages or planes, and sparse bands, have the pixels of the usual tile loops
// and of the serial painter.
#include <stdatomic.h>
#include <stdlib.h>

#include "kernels/cpu/isa.h"
#include "tests/kernels/model.h"
#include "tests/kernels/pools.h"
#include "tests/support/testing.h"

enum { SEEDS = 72 };

// The loops that have run since this was last cleared.
enum { RAN_CHUNKS = 1, RAN_PAGES = 2, RAN_PLANES = 4 };
static atomic_uint loops_run;
static const InstructionSet *watched;

static BlockSet watch_paint(const TileJob *job, BlockSet open) {
    loops_run |= RAN_CHUNKS;
    return watched->paint(job, open);
}

static BlockSet watch_pages(const TileJob *job, BlockSet open) {
    loops_run |= RAN_PAGES;
    return watched->paint_pages(job, open);
}

static bool watch_plane(const Canvas *canvas, PixelBox box, void *sums, const Disc *discs,
                        const Color *colors, size_t count) {
    loops_run |= RAN_PLANES;
    return watched->paint_plane(canvas, box, sums, discs, colors, count);
}

static bool refuse_points(const Canvas *canvas, const TileGrid *grid, const Disc *discs,
                          PointTiles *found) {
    (void)canvas, (void)grid, (void)discs, (void)found;
    return false;
}

static bool refuse_plane(const Canvas *canvas, PixelBox box, void *sums, const Disc *discs,
                         const Color *colors, size_t count) {
    (void)canvas, (void)box, (void)sums, (void)discs, (void)colors, (void)count;
    return false;
}

// Draws with only the `allowed` loops, besides chunks, and returns those that ran.
static unsigned assert_draws(const Image *expected, const Frame *frame, size_t rank,
                             unsigned allowed, BackendOptions options, const char *description) {
    watched = instruction_set_usable(rank);
    InstructionSet set = *watched;
    set.paint = watch_paint;
    set.paint_pages = watch_pages;
    set.paint_plane = allowed & RAN_PLANES ? watch_plane : refuse_plane;
    set.locate_points = allowed & RAN_PAGES ? set.locate_points : refuse_points;
    const char *what = test_text("%s (%s, loops %u, %u threads, memory %zu)", description, set.name,
                                 allowed, pool_size(options.pool), options.memory);
    Error error;
    Backend *backend = cpu_backend_open_with(&set, &options, &error);
    assert_non_null(backend);
    loops_run = 0;
    const Image drawn = draw_with(backend, frame, what);
    backend_close(backend);
    assert_identical(&drawn, expected, what);
    free(drawn.pixels);
    return loops_run;
}

static Image expected_picture(const Frame *frame, bool exact, const char *what) {
    const Image serial = draw_once(serial_backend_open, NULL, frame, what);
    if (frame->canvas.blend != BLEND_OVER)
        return serial;
    const Image model = model_draw(frame, exact);
    assert_within_contract(&model, &serial, what);
    free(serial.pixels);
    return model;
}

// Neighbouring levels differ widely in colour, so that a small error in the ink shows.
static FrameBuilder *builder_for(Canvas canvas, Blend blend, size_t count) {
    canvas.blend = blend;
    canvas.background_top = canvas.background_bottom = (Color){0, 0, 0, 1};
    FrameBuilder *builder = builder_make(canvas, count);
    DensityMap *map = test_keep(calloc(1, sizeof *map));
    for (unsigned level = 0; level < DENSITY_LEVELS; level++) {
        map->least_ink[level] = (uint64_t)(level * level) << 19;
        map->colors[level] = (Color){(float)(level % 2), (float)level / DENSITY_LEVELS, 1, 1};
    }
    map->opaque_ink = 1 << 22;
    builder->frame.density = map;
    return builder;
}

static Color random_color(Random *random, double most_alpha) {
    const float red = (float)random_between(random, 0, 1),
                green = (float)random_between(random, 0, 1);
    return (Color){red, green, 1 - red, (float)random_between(random, 0, most_alpha)};
}

// Some lie on the centres and borders of pixels, on the borders of tiles, or outside the picture.
static double random_coordinate(Random *random, double side) {
    const double anywhere = random_between(random, -4, side + 4);
    switch (random_below(random, 8)) {
    case 0:
        return round(2 * anywhere) / 2;
    case 1:
        return TILE_SIDE * round(anywhere / TILE_SIDE) + random_between(random, -2, 2);
    case 2:
        return random_below(random, 50) == 0 ? anywhere * 1e6 : anywhere;
    default:
        return anywhere;
    }
}

static FrameBuilder *random_points(uint64_t seed) {
    // Each side of the radii where a point needs a larger square, for both kinds of edge.
    static const double RADII[] = {0.4, 0.5, 0.524, 0.53, 0.997, 1, 1.06, 1.49, 1.5, 1.9};
    Random random = {seed};
    const Edges edges = seed / 3 % 2 ? EDGES_HARD : EDGES_SMOOTH;
    const bool is_classic = edges == EDGES_HARD && seed / 6 % 2;
    const uint32_t width = (uint32_t)random_scale(&random, 1, 200);
    const uint32_t height = is_classic ? width : (uint32_t)random_between(&random, 30, 130);
    const size_t count = 40000 + random_below(&random, 20000);
    FrameBuilder *builder =
        builder_for(canvas_make(width, height, edges, is_classic), (Blend)(seed % 3), count);
    const double radius =
        RADII[random_below(&random, COUNT_OF(RADII) - (edges == EDGES_HARD ? 0 : 2))];
    const bool varies = random_below(&random, 3) == 0;
    // Enough to close pixels under `over`, and too little to saturate them under the others.
    const double layers = builder->frame.canvas.blend == BLEND_OVER ? 25 : 1;
    const double alpha =
        fmin(layers * width * height / ((double)count * M_PI * radius * radius), 1);
    for (size_t i = 0; i < count; i++) {
        const double x = random_coordinate(&random, width),
                     y = height - random_coordinate(&random, height);
        const double scale = varies ? random_between(&random, 0, 1) : 1;
        builder_add(builder, x, y, radius * scale, random_color(&random, alpha));
    }
    return builder;
}

static void random_points_are_one_picture_on_every_path(void **state) {
    (void)state;
    unsigned paged[3] = {0}, planed = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const size_t mark = test_mark();
        const Frame *frame = &random_points(seed)->frame;
        const char *what = test_text("seed %d", (int)seed);
        const bool exact = seed % 5 == 4;
        const Image expected = expected_picture(frame, exact, what);
        assert_int_equal(
            assert_draws(&expected, frame, 0, 0, (BackendOptions){.exact = exact}, what),
            RAN_CHUNKS);
        for (size_t rank = 0; instruction_set_usable(rank); rank++) {
            const BackendOptions options = {.pool = pools[(seed / 12 + rank) % COUNT_OF(pools)],
                                            .exact = exact,
                                            .memory = seed % 2 ? BACKEND_LEAST_MEMORY : 0};
            paged[frame->canvas.blend] +=
                (assert_draws(&expected, frame, rank, RAN_PAGES, options, what) & RAN_PAGES) &&
                rank == 0;
            if (frame->canvas.blend == BLEND_DENSITY)
                planed +=
                    assert_draws(&expected, frame, rank, RAN_PLANES, options, what) == RAN_PLANES &&
                    rank == 0;
        }
        free(expected.pixels);
        test_release(mark);
    }
    for (size_t blend = 0; blend < COUNT_OF(paged); blend++)
        assert_in_range(paged[blend], SEEDS / 6, SEEDS / 3);
    assert_in_range(planed, SEEDS / 6, SEEDS / 3);
}

// The samples miss them, so they are met while the points are being binned or added.
static void a_few_large_circles_among_points_keep_their_place(void **state) {
    (void)state;
    enum { SIDE = 100, COUNT = 150000 };
    for (Blend blend = BLEND_OVER; blend <= BLEND_MEAN; blend++) {
        Random random = {blend};
        FrameBuilder *builder =
            builder_for(canvas_make(SIDE, SIDE, EDGES_SMOOTH, false), blend, COUNT);
        for (int i = 0; i < COUNT; i++) {
            const bool is_large = i % 47000 == 30000;
            const double x = random_between(&random, 0, SIDE), y = random_between(&random, 0, SIDE);
            builder_add(builder, x, y, is_large ? 20 : 0.5,
                        random_color(&random, is_large ? 0.5 : 0.1));
        }
        const Image expected = expected_picture(&builder->frame, false, "mixed");
        for (size_t i = 0; i < COUNT_OF(pools); i++)
            assert_int_equal(assert_draws(&expected, &builder->frame, 0, RAN_PAGES | RAN_PLANES,
                                          (BackendOptions){.pool = pools[i]}, "mixed"),
                             RAN_CHUNKS | RAN_PAGES | (blend == BLEND_DENSITY ? RAN_PLANES : 0));
        free(expected.pixels);
    }
}

// Every point is on four tiles, except those that the first estimate looks at.
static void pages_that_run_out_lose_no_point(void **state) {
    (void)state;
    enum { SIDE = 96, COUNT = 200000 };
    Random random = {1};
    FrameBuilder *builder =
        builder_for(canvas_make(SIDE, SIDE, EDGES_HARD, false), BLEND_OVER, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const double at = i > COUNT - 4000 || i / 30000 % 2 ? 16 : 32;
        const double x = at + random_between(&random, -0.2, 0.2),
                     y = at + random_between(&random, -0.2, 0.2);
        builder_add(builder, x, y, 0.9, random_color(&random, 5e-5));
    }
    const Image expected = model_draw(&builder->frame, false);
    for (size_t i = 0; i < COUNT_OF(pools); i++)
        assert_true(assert_draws(&expected, &builder->frame, 0, RAN_PAGES,
                                 (BackendOptions){.pool = pools[i]}, "corners") &
                    RAN_PAGES);
    free(expected.pixels);
}

// Where a float holds a place to only 1/256 of a pixel.
static void points_far_from_the_origin_reach_all_their_pixels(void **state) {
    (void)state;
    enum { COUNT = 300000, NEAR = 3000 };
    for (uint64_t seed = 0; seed < 4; seed++) {
        Random random = {seed};
        const bool is_tall = seed % 2;
        const Canvas canvas =
            canvas_make(is_tall ? 3 : IMAGE_MAX_SIDE, is_tall ? IMAGE_MAX_SIDE : 3,
                        seed / 2 ? EDGES_HARD : EDGES_SMOOTH, false);
        FrameBuilder *builder = builder_for(canvas, BLEND_DENSITY, COUNT);
        for (int i = 0; i < COUNT; i++) {
            const double along =
                random_between(&random, 0, NEAR) + (i % 2 ? IMAGE_MAX_SIDE - NEAR : 0);
            const double across = random_between(&random, 0, 3);
            builder_add(builder, is_tall ? across : along, is_tall ? along : across,
                        0.4 + 1.05 * i / COUNT - 0.03, random_color(&random, 0.02));
        }
        const Image expected = expected_picture(&builder->frame, false, "far");
        assert_true(
            assert_draws(&expected, &builder->frame, 0, RAN_PAGES, (BackendOptions){0}, "far") &
            RAN_PAGES);
        free(expected.pixels);
    }
}

static unsigned count_bands(const Frame *frame, BackendOptions options) {
    Error error;
    Backend *backend = cpu_backend_open(&options, &error);
    assert_non_null(backend);
    unsigned bands = 0;
    Band band;
    for (uint32_t row = 0; row < frame->canvas.height; row += band.image.rows, bands++)
        assert_true(backend->draw(backend, frame, row, &band, &error));
    backend_close(backend);
    return bands;
}

// With sums, a band would have 160 rows. Half of the circles lie in a stripe that no slab can hold.
static void a_sparse_picture_under_a_tight_cap_takes_few_bands(void **state) {
    (void)state;
    enum { SIDE = 4096, COUNT = 800000 };
    Random random = {3};
    FrameBuilder *builder =
        builder_for(canvas_make(SIDE, SIDE, EDGES_SMOOTH, false), BLEND_ADD, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const double x = random_between(&random, 0, SIDE);
        const double y =
            i % 2 ? random_between(&random, 0, SIDE) : random_between(&random, 2500, 2510);
        builder_add(builder, x, y, i % 1000 ? 0.6 : 30, random_color(&random, 0.2));
    }
    const Image expected = expected_picture(&builder->frame, false, "sparse");
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        const BackendOptions options = {.pool = pools[i], .memory = BACKEND_LEAST_MEMORY};
        assert_draws(&expected, &builder->frame, 0, RAN_PAGES, options, "sparse");
        assert_in_range(count_bands(&builder->frame, options), 2, 18);
    }
    free(expected.pixels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_points_are_one_picture_on_every_path),
        cmocka_unit_test(a_few_large_circles_among_points_keep_their_place),
        cmocka_unit_test(pages_that_run_out_lose_no_point),
        cmocka_unit_test(points_far_from_the_origin_reach_all_their_pixels),
        cmocka_unit_test(a_sparse_picture_under_a_tight_cap_takes_few_bands),
    };
    return cmocka_run_group_tests(tests, create_pools, destroy_pools);
}

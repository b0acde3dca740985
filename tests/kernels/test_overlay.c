// Overlays on the host's back ends.
#include "tests/support/random_overlay.h"
#include "tests/support/testing.h"

static void check_backend(BackendOpen *open, const BackendOptions *options, uint64_t frames) {
    Error error;
    Backend *backend = open(options, &error);
    assert_non_null(backend);
    Random random = {frames};
    for (uint64_t seed = 0; seed < frames; seed++) {
        RandomFrame *frame = random_frame_make(seed);
        assert_paints_overlays(backend, frame, &random);
        random_frame_free(frame);
    }
    backend_close(backend);
}

static void the_serial_painter_follows_the_model(void **state) {
    (void)state;
    check_backend(serial_backend_open, &(BackendOptions){0}, 8);
}

static void the_cpu_follows_the_model(void **state) {
    (void)state;
    check_backend(cpu_backend_open, &(BackendOptions){0}, 40);
}

static void bands_and_threads_change_nothing(void **state) {
    (void)state;
    Error error;
    const BackendOptions options = {pool_create(3, &error), .memory = BACKEND_LEAST_MEMORY};
    Backend *backend = cpu_backend_open(&options, &error);
    assert_non_null(backend);
    const RandomFrame frame = {{.canvas = canvas_make(4100, 2900, EDGES_SMOOTH, false)},
                               "in bands"};
    Band band;
    assert_true(backend->draw(backend, &frame.frame, 0, &band, &error));
    assert_true(band.image.rows < frame.frame.canvas.height);
    assert_paints_overlays(backend, &frame, &(Random){1});
    backend_close(backend);
    pool_destroy(options.pool);
}

static void the_digest_tells_parts_apart(void **state) {
    (void)state;
    const Canvas canvas = canvas_make(9, 4, EDGES_SMOOTH, false);
    OverlayPart part = random_overlay_part(&(Random){1}, &canvas);
    assert_non_null(part.row_starts);
    const uint32_t rows = part.bottom - part.top;
    uint8_t *runs = (uint8_t *)overlay_part_runs(&part);
    assert_true(part.row_starts[rows] > 0);
    for (size_t i = 0; i < part.row_starts[rows] * sizeof(OverlayRun); i++) {
        const uint64_t before = part.digest;
        runs[i] ^= 1;
        overlay_part_seal(&part);
        assert_int_not_equal(part.digest, before);
    }
    OverlayPart moved = {part.top + 1, part.bottom + 1, part.row_starts, 0};
    overlay_part_seal(&moved);
    assert_int_not_equal(moved.digest, part.digest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_serial_painter_follows_the_model),
        cmocka_unit_test(the_cpu_follows_the_model),
        cmocka_unit_test(bands_and_threads_change_nothing),
        cmocka_unit_test(the_digest_tells_parts_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

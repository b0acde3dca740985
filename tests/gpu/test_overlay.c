// Overlays on the GPU: against the model, and in compressed bands against the CPU's pixels.
#include <stdlib.h>

#include "tests/support/gpu.h"
#include "tests/support/picture.h"
#include "tests/support/png_trials.h"
#include "tests/support/random_overlay.h"

static Backend *open_gpu(BackendOptions options) {
    require_gpu();
    Error error;
    Backend *backend = gpu_backend_open(&options, &error);
    if (!backend)
        test_fail("%s", error.message);
    return backend;
}

static uint64_t frame_count(void) {
    return getenv("CIRCLER_SMALL_TESTS") ? 8 : 100;
}

static void the_gpu_follows_the_model(void **state) {
    (void)state;
    Backend *gpu = open_gpu((BackendOptions){0});
    Random random = {1};
    for (uint64_t seed = 0; seed < frame_count(); seed++) {
        RandomFrame *frame = random_frame_make(seed);
        assert_paints_overlays(gpu, frame, &random);
        random_frame_free(frame);
    }
    backend_close(gpu);
}

static void assert_file_shows_overlay(Backend *gpu, Frame frame, Random *random) {
    const size_t mark = test_mark();
    frame.overlay = &(Overlay){
        {random_overlay_part(random, &frame.canvas), random_overlay_part(random, &frame.canvas)}};
    Error error;
    Writer *writer = png_writer_open(&(WriterOptions){0}, &error);
    assert_non_null(writer);
    MemoryFile file = {.limit = SIZE_MAX};
    Band band;
    for (uint32_t top = 0; top < frame.canvas.height; top = band_end(&band)) {
        if (!gpu->draw(gpu, &frame, top, &band, &error) ||
            !writer->write(writer, &band, memory_file_sink(&file), &error))
            test_fail("%s", error.message);
        assert_non_null(band.strips);
    }
    const Image expected = draw_once(cpu_backend_open, NULL, &frame, "an overlay");
    test_keep(expected.pixels);
    assert_pictures_equal(picture_decode(test_keep(file.data), file.size), expected);
    writer_close(writer);
    test_release(mark);
}

static void it_is_painted_before_compression(void **state) {
    (void)state;
    Backend *gpu = open_gpu((BackendOptions){.may_compress = true});
    Random random = {2};
    for (uint64_t seed = 0; seed < frame_count(); seed++) {
        RandomFrame *frame = random_frame_make(seed);
        assert_file_shows_overlay(gpu, frame->frame, &random);
        random_frame_free(frame);
    }
    backend_close(gpu);
}

// The picture is larger than the memory that the back end may take.
static void bands_change_nothing(void **state) {
    (void)state;
    const RandomFrame frame = {{.canvas = canvas_make(4100, 2900, EDGES_SMOOTH, false)},
                               "in bands"};
    Random random = {3};
    Backend *gpu = open_gpu((BackendOptions){.memory = BACKEND_LEAST_MEMORY});
    assert_paints_overlays(gpu, &frame, &random);
    backend_close(gpu);
    if (getenv("CIRCLER_SMALL_TESTS"))
        return;
    gpu = open_gpu((BackendOptions){.memory = BACKEND_LEAST_MEMORY, .may_compress = true});
    assert_file_shows_overlay(gpu, frame.frame, &random);
    backend_close(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gpu_follows_the_model),
        cmocka_unit_test(it_is_painted_before_compression),
        cmocka_unit_test(bands_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

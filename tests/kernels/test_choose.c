// `auto`, with a fake GPU that is absent, slow to start, full or failing.
#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/auto/cost.h"
#include "kernels/choose.h"
#include "kernels/core/motion.h"
#include "tests/kernels/model.h"
#include "tests/support/testing.h"

enum { FAKE_BAND_ROWS = 7, LONG_FILM = 100000000 };

static struct {
    bool is_absent, is_full, fails_to_measure;
    GpuSpeed speed;
    int bands_before_failure;
    atomic_bool holds_start;
    atomic_int starts;
    int opens, closes, bands, measures, warnings;
} fake;

typedef struct {
    Backend backend;
    Backend *cpu;
} FakeGpu;

static bool fake_start(int device, GpuSpeed *speed, Error *error) {
    (void)device;
    *speed = fake.speed;
    fake.starts++;
    while (fake.holds_start)
        sched_yield();
    return !fake.is_absent || error_set(error, "no driver");
}

static bool fake_draw(Backend *backend, const Frame *frame, uint32_t first_row, Band *band,
                      Error *error) {
    Backend *cpu = ((FakeGpu *)backend)->cpu;
    if (fake.bands == fake.bands_before_failure)
        return error_set(error, "fell off the bus");
    fake.bands++;
    assert_true(cpu->draw(cpu, frame, first_row, band, error));
    band->image.rows = MIN_OF(band->image.rows, FAKE_BAND_ROWS);
    return true;
}

static bool fake_measure(Backend *backend, const Layer *layer, size_t index,
                         RowStatistics *statistics, Error *error) {
    (void)backend, (void)layer, (void)index, (void)statistics;
    fake.measures++;
    return !fake.fails_to_measure || error_set(error, "cannot pin memory");
}

static bool fake_seems_present(void) {
    return !fake.is_absent;
}

static void count_warning(void *context, NoticeKind kind, const char *message) {
    (void)context;
    assert_int_equal(kind, NOTICE_WARNING);
    assert_contains(message, "the CPU draws instead");
    fake.warnings++;
}

static void fake_close(Backend *backend) {
    fake.closes++;
    backend_close(((FakeGpu *)backend)->cpu);
}

static Backend *fake_open(const BackendOptions *options, Error *error) {
    if (fake.is_full) {
        error_format(error, false, "out of device memory");
        return NULL;
    }
    fake.opens++;
    FakeGpu *gpu = test_keep(malloc(sizeof *gpu));
    *gpu =
        (FakeGpu){{"gpu", fake_draw, fake_close, fake_measure}, cpu_backend_open(options, error)};
    return &gpu->backend;
}

static const GpuAccess FAKE_GPU = {fake_start, fake_open, fake_seems_present};
static const Reporter WARNING_COUNTER = {.notice = count_warning};

static Chooser *chooser_of(BackendKind kind, unsigned cores) {
    Error error;
    Chooser *chooser = chooser_create(
        &(ChooserOptions){
            .kind = kind, .cores = cores, .reporter = &WARNING_COUNTER, .gpu = &FAKE_GPU},
        &error);
    assert_non_null(chooser);
    return chooser;
}

static int reset_fake(void **state) {
    (void)state;
    fake.holds_start = false;
    fake.starts = 0;
    fake.is_absent = fake.is_full = false;
    fake.opens = fake.closes = fake.bands = fake.measures = fake.warnings = 0;
    fake.speed = (GpuSpeed){1, 1};
    fake.bands_before_failure = INT_MAX;
    return 0;
}

static FrameBuilder *scatter(size_t count, double radius, float alpha) {
    enum { SIDE = 100 };
    FrameBuilder *builder = builder_make(canvas_make(SIDE, SIDE, EDGES_SMOOTH, false), count);
    Random random = {count};
    for (size_t i = 0; i < count; i++) {
        const double x = random_between(&random, 0, SIDE), y = random_between(&random, 0, SIDE);
        builder_add(builder, x, y, radius, (Color){(float)(i % 2), 0.5F, 0, alpha});
    }
    return builder;
}

// Quick enough to draw in a test, and still quicker on a GPU that has started.
static const Frame *busy_frame(void) {
    return &scatter(3000, 30, 0.001F)->frame;
}

typedef struct {
    const Frame *frame;
    Image expected;
    Chooser *chooser;
    Backend *backend;
} ChooserTrial;

static ChooserTrial trial_after(const Frame *opening, uint64_t frames) {
    Error error;
    ChooserTrial trial = {.frame = busy_frame(), .chooser = chooser_of(BACKEND_AUTO, 1)};
    trial.expected = draw_once(cpu_backend_open, NULL, trial.frame, "a film");
    chooser_expect_frames(trial.chooser, opening, frames);
    trial.backend = chooser_open(trial.chooser, &(BackendOptions){0}, &error);
    assert_non_null(trial.backend);
    return trial;
}

static ChooserTrial trial_begin(uint64_t frames) {
    return trial_after(busy_frame(), frames);
}

static void trial_draw(const ChooserTrial *trial) {
    const Image drawn = draw_with(trial->backend, trial->frame, "a film");
    assert_identical(&drawn, &trial->expected, "a film");
    free(drawn.pixels);
}

static void trial_draw_until(const ChooserTrial *trial, const char *name, const char *reason) {
    for (int frame = 0; frame < 20000; frame++) {
        trial_draw(trial);
        const Choice choice = chooser_choice(trial->chooser);
        if (strstr(choice.name, name) && strstr(choice.reason, reason))
            return;
    }
    test_fail("never reached \"%s\" and \"%s\"", name, reason);
}

static void trial_end(const ChooserTrial *trial) {
    backend_close(trial->backend);
    chooser_destroy(trial->chooser);
    free(trial->expected.pixels);
    assert_int_equal(fake.closes, fake.opens);
}

static void a_light_job_never_starts_cuda(void **state) {
    (void)state;
    const ChooserTrial trial = trial_begin(1);
    chooser_expect_input(trial.chooser, 10 << 20, 1 << 20);
    trial_draw(&trial);
    const Choice choice = chooser_choice(trial.chooser);
    assert_string_equal(choice.name, "cpu");
    assert_contains(choice.reason, "on 1 core");
    trial_end(&trial);
    assert_int_equal(fake.starts, 0);
}

static void a_huge_input_starts_cuda_before_it_is_read(void **state) {
    (void)state;
    Chooser *chooser = chooser_of(BACKEND_AUTO, 2);
    chooser_expect_input(chooser, UINT64_C(20) << 30, 0);
    chooser_destroy(chooser);
    assert_int_equal(fake.starts, 1);
}

static void a_long_film_begins_on_the_cpu_while_cuda_starts(void **state) {
    (void)state;
    fake.holds_start = true;
    const ChooserTrial trial = trial_begin(LONG_FILM);
    trial_draw(&trial);
    assert_string_equal(trial.backend->name, "cpu");
    fake.holds_start = false;
    trial_draw_until(&trial, "cpu and gpu", "while CUDA started");
    assert_string_equal(trial.backend->name, "gpu");
    trial_end(&trial);
    assert_int_equal(fake.starts, 1);
}

static void a_film_of_unknown_length_moves_to_the_gpu_once_it_is_long(void **state) {
    (void)state;
    const ChooserTrial trial = trial_begin(0);
    trial_draw(&trial);
    assert_int_equal(fake.starts, 0);
    trial_draw_until(&trial, "gpu", "");
    trial_end(&trial);
}

static void a_film_that_begins_empty_moves_to_the_gpu_once_it_is_busy(void **state) {
    (void)state;
    const ChooserTrial trial = trial_after(&scatter(0, 1, 1)->frame, 20000);
    assert_int_equal(fake.starts, 0);
    trial_draw_until(&trial, "gpu", "");
    trial_end(&trial);
}

static void an_absent_gpu_leaves_the_job_to_the_cpu(void **state) {
    (void)state;
    fake.is_absent = true;
    const ChooserTrial trial = trial_begin(LONG_FILM);
    trial_draw_until(&trial, "cpu", "no GPU could be used: no driver");
    trial_end(&trial);
    assert_int_equal(fake.opens, 0);
    assert_int_equal(fake.warnings, 0);
}

static void a_gpu_that_proves_slow_leaves_the_job_to_the_cpu(void **state) {
    (void)state;
    fake.speed = (GpuSpeed){1e-4, 1e-4};
    const ChooserTrial trial = trial_begin(LONG_FILM);
    trial_draw_until(&trial, "cpu", "proved slower than the CPU");
    for (int frame = 0; frame < 20; frame++)
        trial_draw(&trial);
    trial_end(&trial);
    assert_int_equal(fake.starts, 1);
    assert_int_equal(fake.opens, 0);
}

static bool measures_on_gpu(BackendKind kind, const Table *table) {
    Chooser *chooser = chooser_of(kind, 1);
    const LayerMeasurer measurer = chooser_measurer(chooser);
    RowStatistics statistics;
    const bool is_measured = measurer.measure(
        measurer.context, &(Layer){.count = table->rows, .table = table}, 0, &statistics);
    chooser_destroy(chooser);
    assert_int_equal(fake.closes, fake.opens);
    return is_measured;
}

static void only_many_computed_rows_are_measured_on_the_gpu(void **state) {
    (void)state;
    const Motion motion = {0};
    const Table many = {.rows = FRAME_MAX_CIRCLES, .motion = &motion};
    assert_false(measures_on_gpu(BACKEND_AUTO, &(Table){.rows = FRAME_MAX_CIRCLES}));
    assert_false(measures_on_gpu(BACKEND_AUTO, &(Table){.rows = 1000, .motion = &motion}));
    assert_false(measures_on_gpu(BACKEND_CPU, &many));
    assert_int_equal(fake.starts, 0);
    assert_true(measures_on_gpu(BACKEND_AUTO, &many));
    fake.is_absent = true;
    assert_false(measures_on_gpu(BACKEND_AUTO, &many));
    assert_int_equal(fake.measures, 1);
}

static void a_gpu_that_failed_to_measure_is_not_asked_again(void **state) {
    (void)state;
    Chooser *chooser = chooser_of(BACKEND_AUTO, 1);
    const LayerMeasurer measurer = chooser_measurer(chooser);
    const Motion motion = {0};
    const Table table = {.rows = FRAME_MAX_CIRCLES, .motion = &motion};
    RowStatistics statistics;
    for (int frame = 0; frame < 3; frame++) {
        fake.fails_to_measure = frame == 1;
        assert_int_equal(measurer.measure(measurer.context,
                                          &(Layer){.count = table.rows, .table = &table}, 0,
                                          &statistics),
                         frame == 0);
    }
    assert_int_equal(fake.measures, 2);
    assert_int_equal(fake.closes, 1);
    chooser_destroy(chooser);
}

static void a_full_gpu_leaves_the_job_to_the_cpu_with_one_warning(void **state) {
    (void)state;
    fake.is_full = true;
    const ChooserTrial trial = trial_begin(LONG_FILM);
    trial_draw_until(&trial, "cpu", "out of device memory");
    Error error;
    Backend *second = chooser_open(trial.chooser, &(BackendOptions){0}, &error);
    free(draw_with(second, trial.frame, "a film").pixels);
    backend_close(second);
    trial_end(&trial);
    assert_int_equal(fake.warnings, 1);
}

static void a_gpu_that_fails_within_a_frame_costs_no_pixel(void **state) {
    (void)state;
    fake.bands_before_failure = 3;
    const ChooserTrial trial = trial_begin(LONG_FILM);
    trial_draw_until(&trial, "cpu and gpu", "the GPU then failed: fell off the bus");
    trial_draw(&trial);
    trial_end(&trial);
    assert_int_equal(fake.opens, 1);
}

static void asking_for_an_absent_gpu_fails_with_the_cause(void **state) {
    (void)state;
    fake.is_absent = true;
    Chooser *chooser = chooser_of(BACKEND_GPU, 1);
    Error error;
    assert_null(chooser_open(chooser, &(BackendOptions){0}, &error));
    assert_string_equal(error.message, "no driver");
    chooser_destroy(chooser);
}

static void each_other_kind_opens_what_it_names(void **state) {
    (void)state;
    for (BackendKind kind = BACKEND_SERIAL; kind > BACKEND_AUTO; kind--) {
        Chooser *chooser = chooser_of(kind, 1);
        chooser_expect_input(chooser, UINT64_C(1) << 40, 0);
        chooser_expect_frames(chooser, busy_frame(), LONG_FILM);
        Error error;
        Backend *backend = chooser_open(chooser, &(BackendOptions){0}, &error);
        assert_string_equal(backend->name, BACKEND_KIND_NAMES[kind]);
        backend_close(backend);
        chooser_destroy(chooser);
        assert_int_equal(fake.starts, kind == BACKEND_GPU);
    }
}

static void the_estimate_follows_area_hiding_and_cores(void **state) {
    (void)state;
    const WorkCost faint = cost_of_frame(&scatter(20000, 30, 1e-4F)->frame, false);
    const Frame *opaque = &scatter(20000, 30, 1)->frame;
    assert_true(cost_of_frame(&scatter(20000, 1, 1e-4F)->frame, false).cpu_core <
                faint.cpu_core / 5);
    assert_true(cost_of_frame(opaque, false).cpu_core < faint.cpu_core / 50);
    assert_true(cost_of_frame(opaque, true).cpu_core == faint.cpu_core);
    assert_true(cost_cpu_seconds(faint, 16, false) < cost_cpu_seconds(faint, 1, false) / 8);
}

#define fake_test(function) cmocka_unit_test_setup(function, reset_fake)

int main(void) {
    const struct CMUnitTest tests[] = {
        fake_test(a_light_job_never_starts_cuda),
        fake_test(a_huge_input_starts_cuda_before_it_is_read),
        fake_test(a_long_film_begins_on_the_cpu_while_cuda_starts),
        fake_test(a_film_of_unknown_length_moves_to_the_gpu_once_it_is_long),
        fake_test(a_film_that_begins_empty_moves_to_the_gpu_once_it_is_busy),
        fake_test(an_absent_gpu_leaves_the_job_to_the_cpu),
        fake_test(a_gpu_that_proves_slow_leaves_the_job_to_the_cpu),
        fake_test(only_many_computed_rows_are_measured_on_the_gpu),
        fake_test(a_gpu_that_failed_to_measure_is_not_asked_again),
        fake_test(a_full_gpu_leaves_the_job_to_the_cpu_with_one_warning),
        fake_test(a_gpu_that_fails_within_a_frame_costs_no_pixel),
        fake_test(asking_for_an_absent_gpu_fails_with_the_cause),
        fake_test(each_other_kind_opens_what_it_names),
        fake_test(the_estimate_follows_area_hiding_and_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

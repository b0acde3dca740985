#include "bench/sampler.h"

#include <stdlib.h>

#include "bench/gpu/stopwatch.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"

// Unless the options fix the number, a row is repeated until it has used up its time.
enum { FEWEST_REPEATS = 3, MOST_REPEATS = 51 };
#define SECONDS_PER_ROW 0.08
#define QUICK_SECONDS_PER_ROW 0.04
// Warming up changes nothing in a host run this long, so its verified run is its one sample.
#define LONG_RUN_MS 400.0

static bool time_on_host(Trial *trial, double *ms, Error *error) {
    const double start = clock_seconds();
    const bool ran = trial->run(trial, error);
    *ms = (clock_seconds() - start) * 1e3;
    return ran;
}

static bool verify(Trial *trial, const Case *work, Error *error) {
    Outcome outcome = {0};
    if (!trial->fetch(trial, &outcome, error))
        return false;
    return !work->verify || work->verify(work->context, &outcome, error) ||
           error_prefix(error, "wrong result");
}

static int compare_doubles(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

// `most` times for each of the rows, one row after another.
typedef struct {
    double *ms;
    unsigned count, most;
    size_t rows;
} Samples;

static void samples_add(Samples *samples, const Trial *trial, double ms) {
    for (size_t row = 0; row < samples->rows; row++)
        samples->ms[row * samples->most + samples->count] = row ? trial->stage_ms[row - 1] : ms;
    samples->count++;
}

static void summarise(double *ms, unsigned count, Row *row) {
    qsort(ms, count, sizeof *ms, compare_doubles);
    row->repeats = count;
    row->ms = (ms[(count - 1) / 2] + ms[count / 2]) / 2;
    row->min_ms = ms[0];
    row->max_ms = ms[count - 1];
}

static bool repeat(Trial *trial, const BenchOptions *options, Samples *samples, Error *error) {
    const unsigned fewest = options->repeats ? options->repeats : FEWEST_REPEATS;
    const double end = clock_seconds() + (options->quick ? QUICK_SECONDS_PER_ROW : SECONDS_PER_ROW);
    Stopwatch *stopwatch = trial->stream ? stopwatch_open(error) : NULL;
    bool ok = stopwatch || !trial->stream;
    while (ok && samples->count < samples->most &&
           (samples->count < fewest || clock_seconds() < end)) {
        double ms = 0;
        ok = trial->prepare(trial, error) &&
             (stopwatch ? stopwatch_time(stopwatch, trial, &ms, error)
                        : time_on_host(trial, &ms, error));
        samples_add(samples, trial, ms);
    }
    stopwatch_close(stopwatch);
    return ok;
}

bool sample_trial(Trial *trial, const Case *work, const BenchOptions *options, Row *rows,
                  size_t row_count, Error *error) {
    Samples samples = {NULL, 0, options->repeats ? options->repeats : MOST_REPEATS, row_count};
    samples.ms = memory_zeroed(samples.most * row_count, sizeof *samples.ms, error);
    double first_ms = 0;
    bool ok = samples.ms && trial->prepare(trial, error) && time_on_host(trial, &first_ms, error) &&
              verify(trial, work, error);
    if (ok && !options->repeats && !trial->stream && first_ms > LONG_RUN_MS)
        samples_add(&samples, trial, first_ms);
    else
        ok = ok && repeat(trial, options, &samples, error) && verify(trial, work, error);
    for (size_t row = 0; ok && row < row_count; row++)
        summarise(samples.ms + row * samples.most, samples.count, &rows[row]);
    free(samples.ms);
    return ok;
}

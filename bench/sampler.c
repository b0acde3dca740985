#include "bench/sampler.h"

#include <stdlib.h>

#include "bench/gpu/stopwatch.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"

// Unless the options fix the number, a row is repeated until it has used up its time.
enum { FEWEST_REPEATS = 3, MOST_REPEATS = 101 };
#define SECONDS_PER_ROW 0.2
#define QUICK_SECONDS_PER_ROW 0.04
// Warming up changes nothing in a host run this long, so its verified run is its one sample.
#define LONG_RUN_MS 700.0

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

static void summarise(double *samples, unsigned count, Row *row) {
    qsort(samples, count, sizeof *samples, compare_doubles);
    row->repeats = count;
    row->ms = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    row->min_ms = samples[0];
    row->max_ms = samples[count - 1];
}

static bool repeat(Trial *trial, const BenchOptions *options, Row *row, Error *error) {
    const unsigned most = options->repeats ? options->repeats : MOST_REPEATS;
    const unsigned fewest = options->repeats ? options->repeats : FEWEST_REPEATS;
    const double end = clock_seconds() + (options->quick ? QUICK_SECONDS_PER_ROW : SECONDS_PER_ROW);
    double *samples = memory_zeroed(most, sizeof *samples, error);
    Stopwatch *stopwatch = samples && trial->stream ? stopwatch_open(error) : NULL;
    bool ok = samples && (stopwatch || !trial->stream);

    unsigned count = 0;
    for (; ok && count < most && (count < fewest || clock_seconds() < end); count++)
        ok = trial->prepare(trial, error) &&
             (stopwatch ? stopwatch_time(stopwatch, trial, &samples[count], error)
                        : time_on_host(trial, &samples[count], error));
    if (ok)
        summarise(samples, count, row);
    stopwatch_close(stopwatch);
    free(samples);
    return ok;
}

bool sample_trial(Trial *trial, const Case *work, const BenchOptions *options, Row *row,
                  Error *error) {
    double first_ms = 0;
    if (!trial->prepare(trial, error) || !time_on_host(trial, &first_ms, error) ||
        !verify(trial, work, error))
        return false;
    if (!options->repeats && !trial->stream && first_ms > LONG_RUN_MS) {
        summarise(&first_ms, 1, row);
        return true;
    }
    return repeat(trial, options, row, error) && verify(trial, work, error);
}

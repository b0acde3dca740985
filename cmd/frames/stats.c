#include "cmd/frames/stats.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>

#include "cmd/console.h"

// A stage that frames pass one at a time holds up all workers once it is busy this much of the
// time.
#define SATURATED 0.8

static const char *const STAGE_NAMES[STAGE_COUNT] = {"read", "draw", "encode", "write"};

static const char *limiting_stage(const RenderStats *stats) {
    const double *seconds = stats->totals.seconds;
    const double running = stats->total - stats->opening - stats->starting;
    if (MAX_OF(stats->opening, stats->starting) > running)
        return stats->opening > stats->starting ? "open" : "start";
    if (seconds[STAGE_READ] > SATURATED * running)
        return STAGE_NAMES[STAGE_READ];
    if (stats->is_stream && seconds[STAGE_WRITE] > SATURATED * running)
        return STAGE_NAMES[STAGE_WRITE];
    Stage longest = STAGE_READ;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        longest = seconds[stage] > seconds[longest] ? stage : longest;
    return STAGE_NAMES[longest];
}

static void print_time(const char *name, double seconds, uint64_t frames) {
    (void)fprintf(stderr, "%-8s %10.2f ms", name, seconds * 1e3);
    if (frames > 1)
        (void)fprintf(stderr, " %9.3f ms a frame", seconds * 1e3 / (double)frames);
    (void)fputc('\n', stderr);
}

void stats_print(const RenderStats *stats, const Choice *choice) {
    const StageTotals *totals = &stats->totals;
    console_clear_progress();
    (void)fprintf(stderr, "backend  %s (%s)\n", choice->name, choice->reason);
    (void)fprintf(stderr, "threads  %u, on %u %s at a time\n", stats->threads, stats->workers,
                  stats->workers == 1 ? "frame" : "frames");
    (void)fprintf(stderr, "frames   %" PRIu64 " drawn, %" PRIu64 " skipped, %.1f a second\n",
                  totals->frames, stats->skipped, (double)totals->frames / stats->total);
    (void)fprintf(stderr, "circles  %" PRIu64 "\nbytes    %" PRIu64 "\n", totals->circles,
                  totals->bytes);
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0)
        (void)fprintf(stderr, "memory   %.1f MiB at the peak\n", (double)usage.ru_maxrss / 1024);
    print_time("open", stats->opening, 1);
    print_time("start", stats->starting, 1);
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        print_time(STAGE_NAMES[stage], totals->seconds[stage], totals->frames);
    print_time("total", stats->total, totals->frames);
    (void)fprintf(stderr, "limit    %s\n", limiting_stage(stats));
}

// The `render` suite: from circles in memory to finished pixels, on each back end and baseline.
#include <stdlib.h>
#include <string.h>

#include "bench/baselines/baselines.h"
#include "bench/gpu/trials.h"
#include "bench/host/trials.h"
#include "bench/reference.h"
#include "bench/suites/suites.h"
#include "kernels/compare.h"
#include "kernels/core/memory.h"

// The last two are the hard cases, which --quick leaves out.
static const char *const default_scenes[] = {"rgb",         "rand10k",   "rand100k", "pattern",
                                             "snowsingle",  "biglittle", "rand1M",   "micro2M",
                                             "clusters20M", "faint100k"};
enum { HARD_CASES = 2 };

// Past this, the serial painter is timed only on request.
#define LONGEST_SERIAL_SECONDS 3.0

enum {
    EXACT = 1 << 0,
    SMOOTH = 1 << 1,
    ONE_THREAD = 1 << 2,
    SLOW = 1 << 3, // left out of --quick, unless it is named
};

typedef struct {
    Contender contender;
    TrialOpen *open;
    unsigned traits;
} Renderer;

static const Renderer renderers[] = {
    {{"circler", "gpu", LEAGUE_DEVICE, PART_ENTRANT}, gpu_render_open, 0},
    {{"circler-exact", "gpu", LEAGUE_DEVICE, PART_ENTRANT}, gpu_render_open, EXACT},
    {{"pixel-lists", "gpu", LEAGUE_DEVICE, PART_PEER}, pixel_lists_open, SLOW},
    {{"tile-batches", "gpu", LEAGUE_DEVICE, PART_PEER}, tile_batches_open, 0},
    {{"sorted-tiles", "gpu", LEAGUE_DEVICE, PART_PEER}, sorted_tiles_open, 0},
    {{"circler", "cpu", LEAGUE_HOST, PART_ENTRANT}, cpu_render_open, 0},
    {{"circler-exact", "cpu", LEAGUE_HOST, PART_ENTRANT}, cpu_render_open, EXACT | SLOW},
    {{"circler-1-thread", "cpu", LEAGUE_HOST, PART_ENTRANT}, cpu_render_open, ONE_THREAD | SLOW},
    {{"serial", "serial", LEAGUE_HOST, PART_PEER}, serial_render_open, ONE_THREAD | SLOW},
    // These draw another picture than the peers do.
    {{"circler-smooth", "gpu", LEAGUE_NONE, PART_ENTRANT}, gpu_render_open, SMOOTH},
    {{"circler-smooth-exact", "gpu", LEAGUE_NONE, PART_ENTRANT}, gpu_render_open, SMOOTH | EXACT},
    {{"circler-smooth", "cpu", LEAGUE_NONE, PART_ENTRANT}, cpu_render_open, SMOOTH},
    {{"circler-smooth-exact", "cpu", LEAGUE_NONE, PART_ENTRANT},
     cpu_render_open,
     SMOOTH | EXACT | SLOW},
};

// One input with one kind of edge. It is loaded when the first row needs it.
typedef struct {
    const char *input;
    bool smooth;
    Reference *reference;
    Image first_shipped[2];   // without and with --exact
    const Renderer *renderer; // the one being measured
} Picture;

// The shipped renderers promise the same pixels on every run, back end and thread count.
static bool check_one_picture(Image *first, const Image *image, Error *error) {
    if (!first->pixels) {
        *first = *image;
        first->stride = (size_t)image->width * image->channels;
        first->pixels = memory_bulk(first->rows, first->stride, error);
        for (uint32_t row = 0; first->pixels && row < first->rows; row++)
            memcpy(image_row(first, row), image_row(image, row), first->stride);
        return first->pixels != NULL;
    }
    const Difference difference = image_compare(first, image);
    return difference.largest == 0 ||
           error_set(error, "column %u of row %u differs from an earlier run's or back end's",
                     difference.column, difference.row);
}

static bool verify_picture(void *context, const Outcome *outcome, Error *error) {
    Picture *picture = context;
    const Renderer *renderer = picture->renderer;
    Image *first = &picture->first_shipped[(renderer->traits & EXACT) != 0];
    return reference_check(picture->reference, &outcome->image, error) &&
           (renderer->contender.part == PART_PEER ||
            check_one_picture(first, &outcome->image, error));
}

static bool measure_renderer(Bench *bench, Picture *picture, const Renderer *renderer,
                             Error *error) {
    const BenchOptions *options = bench_options(bench);
    const Contender *contender = &renderer->contender;
    const bool is_named = names_contain(options->variants, contender->variant);
    if (options->quick && (renderer->traits & SLOW) && !is_named)
        return true;

    Case work = {picture->input, UNIT_CIRCLES, .verify = verify_picture, .context = picture};
    if (!bench_can_run(bench, contender, 1))
        return bench_measure(bench, &work, contender, renderer->open, error);
    if (!picture->reference)
        picture->reference = reference_load(options, picture->input, picture->smooth, error);
    if (!picture->reference)
        return false;
    if (renderer->open == serial_render_open && !is_named &&
        reference_serial_seconds(picture->reference) > LONGEST_SERIAL_SECONDS)
        return bench_skip(bench, &work, contender,
                          "it would take too long; ask for it with --variant serial", error);

    picture->renderer = renderer;
    work.problem.frame = reference_frame(picture->reference);
    work.amount = (double)frame_circle_count(work.problem.frame);
    work.problem.options = (BackendOptions){
        .pool = renderer->traits & ONE_THREAD ? NULL : options->pool,
        .device = options->device,
        .exact = (renderer->traits & EXACT) != 0,
    };
    return bench_measure(bench, &work, contender, renderer->open, error);
}

static bool measure_picture(Bench *bench, const char *input, bool smooth, Error *error) {
    Picture picture = {.input = input, .smooth = smooth};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(renderers); i++)
        if (((renderers[i].traits & SMOOTH) != 0) == smooth)
            ok = measure_renderer(bench, &picture, &renderers[i], error);
    for (size_t i = 0; i < COUNT_OF(picture.first_shipped); i++)
        free(picture.first_shipped[i].pixels);
    reference_free(picture.reference);
    return ok;
}

static bool run_render(Bench *bench, Error *error) {
    const BenchOptions *options = bench_options(bench);
    const Case nothing = {"launch", .problem.options.device = options->device};
    const Contender floor = {"empty-kernel", "gpu", LEAGUE_DEVICE, PART_LIMIT};
    bool ok = bench_measure(bench, &nothing, &floor, empty_kernel_open, error);

    const Names defaults = {default_scenes,
                            COUNT_OF(default_scenes) - (options->quick ? HARD_CASES : 0)};
    const Names scenes = options->scenes.count ? options->scenes : defaults;
    for (size_t i = 0; ok && i < scenes.count; i++)
        ok = measure_picture(bench, scenes.items[i], false, error) &&
             measure_picture(bench, scenes.items[i], true, error);
    return ok;
}

const Suite render_suite = {"render", run_render};

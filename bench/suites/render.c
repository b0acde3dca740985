// The `render` suite: from circles in memory to finished pixels, on each back end and baseline.
#include <stdlib.h>
#include <string.h>

#include "bench/baselines/baselines.h"
#include "bench/gpu/workloads.h"
#include "bench/harness.h"
#include "bench/host/workloads.h"
#include "bench/reference.h"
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
    BenchVariant variant;
    WorkloadOpen *open;
    unsigned traits;
} RenderVariant;

static const RenderVariant renderers[] = {
    {{"circler", "gpu", COMPARISON_DEVICE, VARIANT_ORDINARY}, gpu_render_open, 0},
    {{"circler-exact", "gpu", COMPARISON_DEVICE, VARIANT_ORDINARY}, gpu_render_open, EXACT},
    {{"pixel-lists", "gpu", COMPARISON_DEVICE, VARIANT_PEER}, pixel_lists_open, SLOW},
    {{"tile-batches", "gpu", COMPARISON_DEVICE, VARIANT_PEER}, tile_batches_open, 0},
    {{"sorted-tiles", "gpu", COMPARISON_DEVICE, VARIANT_PEER}, sorted_tiles_open, 0},
    {{"circler", "cpu", COMPARISON_HOST, VARIANT_ORDINARY}, cpu_render_open, 0},
    {{"circler-exact", "cpu", COMPARISON_HOST, VARIANT_ORDINARY}, cpu_render_open, EXACT | SLOW},
    {{"circler-1-thread", "cpu", COMPARISON_HOST, VARIANT_ORDINARY},
     cpu_render_open,
     ONE_THREAD | SLOW},
    {{"serial", "serial", COMPARISON_HOST, VARIANT_PEER}, serial_render_open, ONE_THREAD | SLOW},
    // These draw another picture than the peers do.
    {{"circler-smooth", "gpu", COMPARISON_NONE, VARIANT_ORDINARY}, gpu_render_open, SMOOTH},
    {{"circler-smooth-exact", "gpu", COMPARISON_NONE, VARIANT_ORDINARY},
     gpu_render_open,
     SMOOTH | EXACT},
    {{"circler-smooth", "cpu", COMPARISON_NONE, VARIANT_ORDINARY}, cpu_render_open, SMOOTH},
    {{"circler-smooth-exact", "cpu", COMPARISON_NONE, VARIANT_ORDINARY},
     cpu_render_open,
     SMOOTH | EXACT | SLOW},
};

// One input with one kind of edge. It is loaded when the first row needs it.
typedef struct {
    const char *name;
    bool smooth;
    ReferencePicture *reference;
    Image first_shipped[2];        // without and with --exact
    const RenderVariant *renderer; // the one being measured
} RenderInput;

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

static bool verify_picture(void *context, const WorkloadOutput *output, Error *error) {
    RenderInput *input = context;
    const RenderVariant *renderer = input->renderer;
    Image *first = &input->first_shipped[(renderer->traits & EXACT) != 0];
    return reference_check(input->reference, &output->image, error) &&
           (renderer->variant.role == VARIANT_PEER ||
            check_one_picture(first, &output->image, error));
}

static bool measure_renderer(Bench *bench, RenderInput *input, const RenderVariant *renderer,
                             Error *error) {
    const BenchOptions *options = bench_options(bench);
    const BenchVariant *variant = &renderer->variant;
    const bool is_named = names_contain(options->variants, variant->name);
    if (options->quick && (renderer->traits & SLOW) && !is_named)
        return true;

    BenchCase work = {input->name, UNIT_CIRCLES, .verify = verify_picture, .context = input};
    if (!bench_can_run(bench, variant, 1))
        return bench_measure(bench, &work, variant, renderer->open, error);
    if (!input->reference)
        input->reference = reference_load(options, input->name, input->smooth, error);
    if (!input->reference)
        return false;
    if (renderer->open == serial_render_open && !is_named &&
        reference_serial_seconds(input->reference) > LONGEST_SERIAL_SECONDS)
        return bench_skip(bench, &work, variant,
                          "it would take too long; ask for it with --variant serial", error);

    input->renderer = renderer;
    work.problem.frame = reference_frame(input->reference);
    work.amount = (double)frame_circle_count(work.problem.frame);
    work.problem.options = (BackendOptions){
        .pool = renderer->traits & ONE_THREAD ? NULL : options->pool,
        .device = options->device,
        .exact = (renderer->traits & EXACT) != 0,
    };
    return bench_measure(bench, &work, variant, renderer->open, error);
}

static bool measure_input(Bench *bench, const char *name, bool smooth, Error *error) {
    RenderInput input = {.name = name, .smooth = smooth};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(renderers); i++)
        if (((renderers[i].traits & SMOOTH) != 0) == smooth)
            ok = measure_renderer(bench, &input, &renderers[i], error);
    for (size_t i = 0; i < COUNT_OF(input.first_shipped); i++)
        free(input.first_shipped[i].pixels);
    reference_free(input.reference);
    return ok;
}

static bool run_render(Bench *bench, Error *error) {
    const BenchOptions *options = bench_options(bench);
    const BenchCase nothing = {"launch", .problem.options.device = options->device};
    const BenchVariant empty_kernel = {"empty-kernel", "gpu", COMPARISON_DEVICE, VARIANT_LIMIT};
    bool ok = bench_measure(bench, &nothing, &empty_kernel, empty_kernel_open, error);

    const NameList defaults = {default_scenes,
                               COUNT_OF(default_scenes) - (options->quick ? HARD_CASES : 0)};
    const NameList scenes = options->scenes.count ? options->scenes : defaults;
    for (size_t i = 0; ok && i < scenes.count; i++)
        ok = measure_input(bench, scenes.items[i], false, error) &&
             measure_input(bench, scenes.items[i], true, error);
    return ok;
}

const BenchSuite render_suite = {"render", run_render};

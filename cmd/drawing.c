#include "cmd/drawing.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/gpu.h"
#include "scenes/settings.h"

enum { LAST_DEVICE = 1023 };
#define MOST_MEMORY 0x1p50

static const Option DRAWING[] = {
    {"backend", 0, "auto|gpu|cpu|serial",
     "what draws; auto takes whichever finishes this job first (default: auto)"},
    {"device", 0, "N", "which GPU, from 0 (default: the first)"},
    {"memory", 0, "SIZE", "cap the back end's working memory, such as 512M or 2G; at least 32M"},
    {"exact", 0, NULL, "also paint circles that are hidden behind others"},
};
const OptionGroup drawing_options = {"Drawing", DRAWING, COUNT_OF(DRAWING)};

// Bytes, or K, M, G or T as powers of 1024; "B" or "iB" may follow. NaN for anything else.
static double parse_bytes(const char *text) {
    static const char UNITS[] = "KMGT";
    char *rest = NULL;
    double bytes = strtod(text, &rest);
    if (rest != text + strspn(text, "0123456789."))
        return NAN;
    const char *unit = *rest ? strchr(UNITS, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        bytes = ldexp(bytes, 10 * (int)(unit + 1 - UNITS));
        rest += strcasecmp(rest + 1, "iB") == 0 ? 2 : 1;
    }
    return *rest == '\0' || strcasecmp(rest, "B") == 0 ? bytes : (double)NAN;
}

static bool read_memory(const Arguments *arguments, size_t *memory, Error *error) {
    const char *text = arguments_text(arguments, "memory");
    if (!text)
        return true;
    const double bytes = parse_bytes(text);
    if (!(bytes >= (double)BACKEND_LEAST_MEMORY && bytes <= MOST_MEMORY))
        return error_usage(error,
                           "--memory: expected a size from 32M to 1024T, such as 512M or "
                           "2G, not \"%s\"",
                           text);
    *memory = (size_t)bytes;
    return true;
}

static bool read_kind(const Arguments *arguments, BackendKind *kind, Error *error) {
    const char *names[BACKEND_KIND_COUNT + 1] = {0};
    memcpy((void *)names, BACKEND_KIND_NAMES, sizeof BACKEND_KIND_NAMES);
    size_t index = BACKEND_AUTO;
    const bool valid = arguments_choice(arguments, "backend", names, &index, error);
    *kind = (BackendKind)index;
    return valid;
}

// Counting the GPUs starts CUDA, so a rank becomes a device only once a GPU is wanted.
static bool rank_to_device(int *local_rank, Error *error) {
    int count = 0;
    if (!gpu_count(&count, error))
        return false;
    *local_rank %= MAX_OF(count, 1);
    return true;
}

static bool start_gpu_of_rank(int local_rank, GpuSpeed *speed, Error *error) {
    return rank_to_device(&local_rank, error) && gpu_start(local_rank, speed, error);
}

static Backend *open_gpu_of_rank(const BackendOptions *options, Error *error) {
    BackendOptions with_device = *options;
    return rank_to_device(&with_device.device, error) ? gpu_backend_open(&with_device, error)
                                                      : NULL;
}

static const GpuAccess GPU_OF_RANK = {start_gpu_of_rank, open_gpu_of_rank, gpu_seems_present};

bool drawing_prepare(Drawing *drawing, const Arguments *arguments, const Job *job,
                     unsigned local_rank, Error *error) {
    *drawing = (Drawing){
        .options = {.pool = job->request.read.pool, .exact = arguments_has(arguments, "exact")}};
    ChooserOptions options = {
        .cores = pool_size(job->request.read.pool),
        .reporter = job->request.read.reporter,
        .gpu = local_rank > 0 && !arguments_has(arguments, "device") ? &GPU_OF_RANK : NULL,
    };
    uint64_t device = local_rank;
    if (!read_kind(arguments, &options.kind, error) ||
        !arguments_number(arguments, "device", 0, LAST_DEVICE, &device, error) ||
        !read_memory(arguments, &drawing->options.memory, error))
        return false;
    drawing->options.device = (int)device;
    options.backend = drawing->options;
    drawing->chooser = chooser_create(&options, error);
    if (!drawing->chooser)
        return false;
    const Size size = job->settings->size;
    chooser_expect_input(drawing->chooser, job->input_bytes, (uint64_t)size.width * size.height);
    return true;
}

#include "kernels/auto/cost.h"

#include "kernels/cpu/estimate.h"
#include "kernels/cpu/isa.h"

// Nanoseconds for each thing that a WorkEstimate counts, and for each pixel.
typedef struct {
    double frame, circle, pair, block, pixel;
} Prices;

// One core of a Xeon with AVX-512.
static const Prices CPU_PRICES = {.frame = 0, .circle = 10, .pair = 28, .block = 3.7, .pixel = 1};
// An H100. Circles and pixels cross the bus at 40 GB/s.
static const Prices GPU_PRICES = {
    .frame = 150e3, .circle = 0.9, .pair = 0.05, .block = 0.006, .pixel = 0.1};

// A block costs this many times more on the CPU.
static const double BLEND_FACTORS[] = {[BLEND_OVER] = 1, [BLEND_ADD] = 1.8, [BLEND_DENSITY] = 0.7};
#define SHADING_FACTOR(id, name, opacity, cost) [id] = (cost),
static const double SHADING_FACTORS[] = {SHADINGS(SHADING_FACTOR)};
#define HALF_WIDTH_FACTOR 1.7 // for each halving of the vector

// Past this many pixels the picture leaves the caches, and a circle's price grows with it, up to
// that of a few misses.
#define CACHED_PIXELS 4e6
#define MOST_UNCACHED_FACTOR 24.0

// What each core after the first adds, since they share memory and caches.
#define FURTHER_CORE 0.75
// The depth that is painted on the average pixel before its whole block has closed.
#define PAINTED_DEPTH 10.0
// About a row of a text table. A binary file has more circles, but no parsing to hide a start in.
#define INPUT_BYTES_PER_CIRCLE 24.0

static double seconds_at(Prices prices, WorkEstimate work, double pixels) {
    return 1e-9 * (prices.frame + prices.circle * work.circles + prices.pair * work.pairs +
                   prices.block * work.blocks + prices.pixel * pixels);
}

static FrameCost cost_of_work(WorkEstimate work, double pixels, Blend blend, Shading shading) {
    Prices cpu = CPU_PRICES;
    cpu.circle *= fmin(fmax(pixels / CACHED_PIXELS, 1), MOST_UNCACHED_FACTOR);
    cpu.block *= BLEND_FACTORS[blend] * SHADING_FACTORS[shading];
    for (int lanes = instruction_set_usable(0)->lanes; lanes < BLOCK_PIXELS; lanes *= 2)
        cpu.block *= HALF_WIDTH_FACTOR;
    return (FrameCost){seconds_at(cpu, work, pixels), seconds_at(GPU_PRICES, work, pixels)};
}

FrameCost cost_of_frame(const Frame *frame, bool exact) {
    const Canvas *canvas = &frame->canvas;
    Frame sample = *frame;
    sample.is_sample = true;
    const PixelBox picture = {0, 0, (int32_t)canvas->width, (int32_t)canvas->height};
    const bool hides = canvas->blend == BLEND_OVER && !exact;
    const WorkEstimate work = estimate_front(&sample, picture, hides ? PAINTED_DEPTH : HUGE_VAL, 0);
    const uint64_t count = frame_circle_count(frame);
    const Shading front = count > 0 ? frame_slab_before(frame, count, 1).shading : SHADING_FLAT;
    return cost_of_work(work, (double)canvas->width * canvas->height, canvas->blend, front);
}

FrameCost cost_of_input(uint64_t bytes, uint64_t pixels) {
    const double circles = (double)bytes / INPUT_BYTES_PER_CIRCLE;
    const WorkEstimate work = {.circles = circles, .pairs = circles, .blocks = circles};
    return cost_of_work(work, (double)pixels, BLEND_OVER, SHADING_FLAT);
}

double cost_cpu_seconds(FrameCost cost, unsigned cores) {
    return cost.cpu_core_seconds / (1 + FURTHER_CORE * (MAX_OF(cores, 1) - 1));
}

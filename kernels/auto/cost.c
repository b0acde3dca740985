#include "kernels/auto/cost.h"

#include "kernels/core/formula_steps.h"
#include "kernels/cpu/estimate.h"
#include "kernels/cpu/isa.h"

// Nanoseconds for each thing that a WorkEstimate counts, and for each pixel.
typedef struct {
    double circle, pair, block, pixel;
} PaintingPrices;

// The same for each row: mapping it, a formula's plain step or its function, a motion's step, and
// its place in a sort.
typedef struct {
    double row, plain_step, function_step, motion_step, sort;
} RowPrices;

// One core of a Xeon with AVX-512.
static const PaintingPrices CPU_PAINTING = {.circle = 8, .pair = 28, .block = 3.7, .pixel = 1};
static const RowPrices CPU_ROWS = {
    .row = 2, .plain_step = 0.4, .function_step = 4, .motion_step = 2, .sort = 20};
#define CPU_COMPRESSING_PIXEL 3.0

// An H100. Its painting includes compression.
static const PaintingPrices GPU_PAINTING = {
    .circle = 0.03, .pair = 0.05, .block = 0.006, .pixel = 0.05};
static const RowPrices GPU_ROWS = {
    .row = 0.02, .plain_step = 0.002, .function_step = 0.008, .motion_step = 0.02, .sort = 0.1};
#define BUS_FRAME 60e3
#define BUS_STORED_ROW 0.3 // three floats at 40 GB/s

// Spheres cost about the same whatever their size, since most are found to be hidden.
static const PaintingPrices CPU_SPHERES = {.circle = 80, .pixel = 90};
static const PaintingPrices GPU_SPHERES = {.circle = 0.08, .pixel = 0.2};

// A block costs this many times more on the CPU.
static const double BLEND_FACTORS[] = {
    [BLEND_OVER] = 1, [BLEND_ADD] = 1.8, [BLEND_DENSITY] = 0.7, [BLEND_MEAN] = 1.8};
#define STROKE_FACTOR 4.0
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

static double painting_seconds(PaintingPrices prices, WorkEstimate work, double pixels) {
    return 1e-9 * (prices.circle * work.circles + prices.pair * work.pairs +
                   prices.block * work.blocks + prices.pixel * pixels);
}

static WorkCost cost_at(PaintingPrices cpu, PaintingPrices gpu, WorkEstimate work, double pixels) {
    return (WorkCost){.cpu_core = painting_seconds(cpu, work, pixels),
                      .cpu_core_compressing = 1e-9 * CPU_COMPRESSING_PIXEL * pixels,
                      .bus = 1e-9 * BUS_FRAME,
                      .gpu_single = painting_seconds(gpu, work, pixels)};
}

static WorkCost cost_of_painting(WorkEstimate work, double pixels, Blend blend, Slab front) {
    PaintingPrices cpu = CPU_PAINTING;
    cpu.circle *= fmin(fmax(pixels / CACHED_PIXELS, 1), MOST_UNCACHED_FACTOR);
    cpu.block *= BLEND_FACTORS[blend] * SHADING_FACTORS[front.shading] *
                 (stroke_if_any(&front.stroke) ? STROKE_FACTOR : 1);
    for (int lanes = instruction_set_usable(0)->lanes; lanes < BLOCK_PIXELS; lanes *= 2)
        cpu.block *= HALF_WIDTH_FACTOR;
    return cost_at(cpu, GPU_PAINTING, work, pixels);
}

static double row_nanoseconds(RowPrices prices, const Table *table) {
    double sum = prices.row + (table->motion ? prices.motion_step : 0);
    for (size_t i = 0; table->program && i < table->program->step_count; i++) {
        const Operation operation = table->program->steps[i].operation;
        if (operation > OP_CONSTANT)
            sum += operation == OP_POWER || operation >= OP_SQRT ? prices.function_step
                                                                 : prices.plain_step;
    }
    return sum;
}

// Rows that are hidden need not be made, but all must be sorted. An order that an earlier frame
// made costs nothing more.
static void add_rows(WorkCost *cost, const Layer *layer, double rows) {
    const Table *table = layer->table;
    if (!table)
        return;
    const double sorted =
        layer->order && layer->order->frame == layer->frame ? (double)layer->count : 0;
    rows = fmax(rows, sorted);
    cost->cpu_core += 1e-9 * (rows * row_nanoseconds(CPU_ROWS, table) + sorted * CPU_ROWS.sort);
    cost->gpu_double += 1e-9 * rows * row_nanoseconds(GPU_ROWS, table);
    cost->gpu_single += 1e-9 * sorted * GPU_ROWS.sort;
    cost->bus += table->program || table->motion ? 0 : 1e-9 * rows * BUS_STORED_ROW;
}

WorkCost cost_of_frame(const Frame *frame, bool exact) {
    const Canvas *canvas = &frame->canvas;
    const double pixels = (double)canvas->width * canvas->height;
    const uint64_t count = frame_circle_count(frame);
    double left = (double)count; // circles whose rows are yet to be priced, from the front
    WorkCost cost;
    if (frame->spheres) {
        cost = cost_at(CPU_SPHERES, GPU_SPHERES, (WorkEstimate){.circles = left}, pixels);
    } else {
        Frame sample = *frame;
        sample.is_sample = true;
        const PixelBox picture = {0, 0, (int32_t)canvas->width, (int32_t)canvas->height};
        const bool hides = canvas->blend == BLEND_OVER && !exact;
        const WorkEstimate work =
            estimate_front(&sample, picture, hides ? PAINTED_DEPTH : HUGE_VAL, 0);
        const Slab front = count > 0 ? frame_slab_before(frame, count, 1) : (Slab){0};
        cost = cost_of_painting(work, pixels, canvas->blend, front);
        left = work.circles;
    }
    for (size_t i = frame->layer_count; i-- > 0 && left > 0;) {
        add_rows(&cost, &frame->layers[i], fmin(left, (double)frame->layers[i].count));
        left -= (double)frame->layers[i].count;
    }
    return cost;
}

WorkCost cost_of_rows(const Layer *layer) {
    WorkCost cost = {.bus = 1e-9 * BUS_FRAME};
    add_rows(&cost, layer, (double)layer->count);
    return cost;
}

WorkCost cost_of_input(uint64_t bytes, uint64_t pixels) {
    const double circles = (double)bytes / INPUT_BYTES_PER_CIRCLE;
    const WorkEstimate work = {.circles = circles, .pairs = circles, .blocks = circles};
    WorkCost cost = cost_of_painting(work, (double)pixels, BLEND_OVER, (Slab){0});
    cost.bus += 1e-9 * circles * BUS_STORED_ROW;
    return cost;
}

double cost_cpu_seconds(WorkCost cost, unsigned cores, bool compresses) {
    return (cost.cpu_core + (compresses ? cost.cpu_core_compressing : 0)) /
           (1 + FURTHER_CORE * (MAX_OF(cores, 1) - 1));
}

double cost_gpu_seconds(WorkCost cost, GpuSpeed speed) {
    return cost.bus + cost.gpu_single / speed.single_precision +
           cost.gpu_double / speed.double_precision;
}

// Finds each category's median from counts of its circles along both axes, so that neither the
// order of rows nor the number of threads plays a part.
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/overlay/point_labels.h"
#include "scenes/tables/number_set.h"
#include "scenes/words.h"

enum { BINS = 512 }; // along each side of the plot
enum { ROWS_PER_TASK = 1 << 16 };
enum { MOST_COUNTS = 1 << 23 }; // beyond this many for all threads, one thread does the work

typedef struct {
    uint32_t bins[2][BINS];
    float reach; // of the largest circle, in pixels
} AxisCounts;

typedef struct {
    Frame frame; // reads rows as they come
    const Layer *layer;
    size_t column, categories;
    const NumberSet *numbers; // or NULL for text
    PixelBox plot;
    AxisCounts *counts; // of each category, for each thread
} CountJob;

static void count_rows(void *context, size_t task, unsigned worker) {
    const CountJob *job = context;
    const Table *table = job->layer->table;
    const PixelBox plot = job->plot;
    const float across = BINS / (float)(plot.right - plot.left);
    const float down = BINS / (float)(plot.bottom - plot.top);
    AxisCounts *counts = job->counts + worker * job->categories;
    Disc discs[BLOCK_ROWS];
    Color colors[BLOCK_ROWS];
    double values[BLOCK_ROWS];
    const uint64_t end = MIN_OF((task + 1) * (uint64_t)ROWS_PER_TASK, table->rows);
    for (uint64_t first = task * (uint64_t)ROWS_PER_TASK; first < end; first += BLOCK_ROWS) {
        const size_t rows = (size_t)MIN_OF(end - first, BLOCK_ROWS);
        frame_read(&job->frame, job->layer->first + first, rows, discs, colors);
        table->read(table, first, rows, &job->column, 1, (double *const[]){values});
        for (size_t i = 0; i < rows; i++) {
            const Footprint centre = disc_footprint(&job->frame.canvas, discs[i]);
            const float x = (centre.column + 0.5F - (float)plot.left) * across;
            const float y = (centre.row + 0.5F - (float)plot.top) * down;
            if (!(x >= 0 && x <= BINS && y >= 0 && y <= BINS && isfinite(values[i])))
                continue;
            const size_t category =
                job->numbers ? job->numbers->slots[number_set_slot(job->numbers, values[i])] - 1U
                             : (size_t)values[i];
            counts[category].bins[0][MIN_OF((int)x, BINS - 1)]++;
            counts[category].bins[1][MIN_OF((int)y, BINS - 1)]++;
            if (centre.reach > counts[category].reach)
                counts[category].reach = centre.reach;
        }
    }
}

// As a share of the side. Between two equal halves, it is in the middle of the gap.
static double median_share(const uint32_t counts[BINS], uint64_t total) {
    int bin = 0;
    uint64_t before = 0;
    for (; 2 * (before + counts[bin]) < total; bin++)
        before += counts[bin];
    int next = bin + 1;
    if (2 * (before + counts[bin]) > total)
        return (bin + ((double)total / 2 - (double)before) / counts[bin]) / BINS;
    while (counts[next] == 0)
        next++;
    return (bin + 1 + next) / 2.0 / BINS;
}

// From the first bin that is in use to the last, and `reach` beyond.
static void find_extent(const uint32_t counts[BINS], int32_t start, int32_t end, double reach,
                        int32_t *low, int32_t *high) {
    int first = 0, last = BINS - 1;
    while (counts[first] == 0)
        first++;
    while (counts[last] == 0)
        last--;
    const double bin = (double)(end - start) / BINS;
    *low = (int32_t)fmax(floor(start + first * bin - reach), start);
    *high = (int32_t)fmin(ceil(start + (last + 1) * bin + reach), end);
}

static PointLabel label_of(const CountJob *job, size_t category, unsigned threads) {
    AxisCounts sums = {0};
    PointLabel label = {0};
    for (unsigned worker = 0; worker < threads; worker++) {
        const AxisCounts *own = &job->counts[worker * job->categories + category];
        for (int axis = 0; axis < 2; axis++)
            for (int bin = 0; bin < BINS; bin++)
                sums.bins[axis][bin] += own->bins[axis][bin];
        sums.reach = MAX_OF(sums.reach, own->reach);
    }
    for (int bin = 0; bin < BINS; bin++)
        label.count += sums.bins[0][bin];
    if (label.count == 0)
        return label;
    const PixelBox plot = job->plot;
    PixelBox *extent = &label.extent;
    label.x = plot.left + median_share(sums.bins[0], label.count) * (plot.right - plot.left);
    label.y = plot.top + median_share(sums.bins[1], label.count) * (plot.bottom - plot.top);
    find_extent(sums.bins[0], plot.left, plot.right, (double)sums.reach, &extent->left,
                &extent->right);
    find_extent(sums.bins[1], plot.top, plot.bottom, (double)sums.reach, &extent->top,
                &extent->bottom);
    return label;
}

static bool add_medians(PointLabels *labels, CountJob *job, const char *const *texts, Pool *pool,
                        Error *error) {
    const size_t tasks = DIVIDE_UP(job->layer->table->rows, ROWS_PER_TASK);
    if (tasks < 2 || pool_size(pool) * job->categories * 2 * BINS > MOST_COUNTS)
        pool = NULL;
    job->counts = memory_zeroed(pool_size(pool) * job->categories, sizeof(AxisCounts), error);
    bool is_added =
        job->counts && memory_reserve(&labels->labels, &labels->capacity,
                                      labels->count + job->categories, sizeof(PointLabel), error);
    if (is_added)
        pool_run(pool, tasks, count_rows, job);
    for (size_t i = 0; is_added && i < job->categories; i++) {
        PointLabel label = label_of(job, i, pool_size(pool));
        uint32_t index = 0;
        is_added = texts ||
                   labels_index(&labels->numbers,
                                bytes_of(number_text(job->numbers->values[i]).text), &index, error);
        if (!is_added || label.count == 0)
            continue;
        label.name = texts ? texts[i] : labels->numbers.texts[index];
        labels->labels[labels->count++] = label;
    }
    free(job->counts);
    return is_added;
}

bool point_labels_add(PointLabels *labels, const Frame *frame, const Layer *layer, size_t column,
                      PixelBox plot, Pool *pool, Error *error) {
    Layer flat = *layer;
    flat.first = 0;
    map_flatten_spheres(&flat.map);
    CountJob job = {{frame->canvas, &flat, 1, .is_sample = true}, &flat, column, .plot = plot};
    const char *const *texts = layer->table->labels(layer->table, column, &job.categories);
    NumberSet *numbers = texts ? NULL : number_set_of_column(layer->table, column, pool, error);
    if (!texts && !numbers)
        return false;
    if (numbers)
        job.categories = numbers->count + numbers->is_overfull;
    job.numbers = numbers;
    const bool is_added = job.categories <= MAX_NUMBERED_CATEGORIES
                              ? add_medians(labels, &job, texts, pool, error)
                              : error_set(error,
                                          "the column of --label-by has more different values than "
                                          "the limit of %d; name a column of categories",
                                          MAX_NUMBERED_CATEGORIES);
    free(numbers);
    return is_added;
}

void point_labels_free(PointLabels *labels) {
    free(labels->labels);
    labels_free(&labels->numbers);
}

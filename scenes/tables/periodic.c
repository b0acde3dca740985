#include "scenes/tables/periodic.h"

#include "kernels/core/frame.h"
#include "scenes/tables/wrapped.h"

enum { PERIODIC_BATCH = 256 };

typedef struct {
    WrappedSeries wrapped;
    PeriodicSetup setup;
} PeriodicSeries;

typedef struct {
    WrappedTable wrapped;
    const PeriodicSetup *setup;
    double per_edge[3][3]; // from an offset to its share of each edge; 0 for an edge of no length
} PeriodicTable;

static void cross_product(const double *a, const double *b, double *result) {
    for (int axis = 0; axis < 3; axis++)
        result[axis] =
            a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3];
}

// A box without a third edge is taken to reach straight along z for ever.
static bool invert_edges(PeriodicTable *table) {
    double edges[3][3];
    memcpy(edges, table->wrapped.source->box_edges, sizeof edges);
    const bool is_flat = edges[2][0] == 0 && edges[2][1] == 0 && edges[2][2] == 0;
    edges[2][2] += is_flat;
    for (int edge = 0; edge < 3 - is_flat; edge++) {
        double *across = table->per_edge[edge];
        cross_product(edges[(edge + 1) % 3], edges[(edge + 2) % 3], across);
        const double volume = length_along(across, edges[edge][0], edges[edge][1], edges[edge][2]);
        if (!isnormal(volume))
            return false;
        for (int axis = 0; axis < 3; axis++)
            across[axis] /= volume;
    }
    return true;
}

// Moves by whole edges, so a particle that is in the box keeps its digits.
static void move_particle(const PeriodicTable *table, uint64_t image, double position[3]) {
    const Table *source = table->wrapped.source;
    const double *origin = source->box_origin;
    const double offset[] = {position[0] - origin[0], position[1] - origin[1],
                             position[2] - origin[2]};
    for (int edge = 0; edge < 3; edge++) {
        const uint32_t copies = table->setup->copies[edge];
        const double share = length_along(table->per_edge[edge], offset[0], offset[1], offset[2]);
        const double steps = (double)(image % copies) - (table->setup->wraps ? floor(share) : 0);
        image /= copies;
        for (int axis = 0; axis < 3; axis++)
            position[axis] += steps * source->box_edges[edge][axis];
    }
}

// `rows` are the table's own, and fill `values` from place `done` on.
static void gather_batch(const PeriodicTable *table, const uint32_t *rows, size_t count,
                         const size_t *columns, size_t column_count, double *const *values,
                         size_t done) {
    const Table *source = table->wrapped.source;
    const size_t *positions = table->setup->positions;
    uint32_t originals[PERIODIC_BATCH];
    double places[3][PERIODIC_BATCH];
    for (size_t i = 0; i < count; i++) {
        originals[i] = rows[i] % (uint32_t)source->rows;
        places[2][i] = source->box_origin[2];
    }
    source->gather(source, originals, count, positions, positions[2] == NO_COLUMN ? 2 : 3,
                   (double *const[]){places[0], places[1], places[2]});
    for (size_t i = 0; i < count; i++) {
        double position[] = {places[0][i], places[1][i], places[2][i]};
        move_particle(table, rows[i] / source->rows, position);
        for (int axis = 0; axis < 3; axis++)
            places[axis][i] = position[axis];
    }
    for (size_t i = 0; i < column_count; i++) {
        size_t axis = 0;
        while (axis < 3 && positions[axis] != columns[i])
            axis++;
        if (axis < 3)
            memcpy(values[i] + done, places[axis], count * sizeof(double));
        else
            source->gather(source, originals, count, &columns[i], 1,
                           (double *const[]){values[i] + done});
    }
}

static void gather_periodic(const Table *table, const uint32_t *rows, size_t count,
                            const size_t *columns, size_t column_count, double *const *values) {
    for (size_t done = 0; done < count; done += PERIODIC_BATCH)
        gather_batch((const PeriodicTable *)table, rows + done,
                     MIN_OF(count - done, PERIODIC_BATCH), columns, column_count, values, done);
}

static void read_periodic(const Table *table, uint64_t first, size_t count, const size_t *columns,
                          size_t column_count, double *const *values) {
    uint32_t rows[PERIODIC_BATCH];
    for (size_t done = 0; done < count; done += PERIODIC_BATCH) {
        for (size_t i = 0; i < PERIODIC_BATCH; i++)
            rows[i] = (uint32_t)(first + done + i);
        gather_batch((const PeriodicTable *)table, rows, MIN_OF(count - done, PERIODIC_BATCH),
                     columns, column_count, values, done);
    }
}

static bool multiply_box(const PeriodicSeries *series, PeriodicTable *table, Error *error) {
    const PeriodicSetup *setup = table->setup = &series->setup;
    const char *name = series->wrapped.series.name, *option = setup->wraps ? "wrap" : "replicate";
    Table *own = &table->wrapped.table;
    if (!own->has_box || !invert_edges(table))
        return error_set(error, "%s has no simulation box, which --%s needs; leave that out", name,
                         option);
    if (setup->copies[2] > 1 &&
        (setup->positions[2] == NO_COLUMN || own->box_low[2] == own->box_high[2]))
        return error_set(error, "%s is flat, so --replicate takes two counts", name);
    double rows = (double)own->rows;
    for (int edge = 0; edge < 3; edge++) {
        rows *= setup->copies[edge];
        for (int axis = 0; axis < 3; axis++)
            own->box_edges[edge][axis] *= setup->copies[edge];
    }
    if (rows > (double)FRAME_MAX_CIRCLES)
        return error_set(error, "%s: --replicate makes more than the limit of 4 billion circles",
                         name);
    own->rows = (uint64_t)rows;
    own->read = read_periodic;
    own->gather = gather_periodic;
    table_bound_box(own);
    return true;
}

static bool read_periodic_frame(Series *base, uint64_t frame, const bool *wanted, Table **table,
                                Error *error) {
    PeriodicSeries *series = (PeriodicSeries *)base;
    memcpy(series->wrapped.wanted, wanted, base->schema.column_count * sizeof *wanted);
    for (int axis = 0; axis < 3; axis++)
        if (series->setup.positions[axis] != NO_COLUMN)
            series->wrapped.wanted[series->setup.positions[axis]] = true;
    if (!wrapped_table_read(&series->wrapped, frame, sizeof(PeriodicTable), table, error))
        return false;
    if (!*table || multiply_box(series, (PeriodicTable *)*table, error))
        return true;
    wrapped_table_close(*table);
    *table = NULL;
    return false;
}

Series *periodic_open(Series *source, PeriodicSetup setup, Error *error) {
    PeriodicSeries *series = wrapped_series_create(sizeof *series, source, error);
    if (!series)
        return NULL;
    series->setup = setup;
    series->wrapped.series.read = read_periodic_frame;
    // The box may change from frame to frame, and folded particles lie in it.
    for (int axis = 0; axis < 3; axis++)
        if (setup.positions[axis] != NO_COLUMN)
            series->wrapped.columns[setup.positions[axis]].is_constant = false;
    series->wrapped.series.schema.defaults.fits_view &= !setup.wraps;
    return &series->wrapped.series;
}

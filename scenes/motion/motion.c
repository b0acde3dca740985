#include "scenes/motion/motion.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "scenes/motion/swarm.h"
#include "scenes/timeline.h"

typedef struct Snapshot Snapshot;

typedef struct {
    Timeline timeline;
    Series *source;
    Table *written; // the source's first frame
    Swarm swarm;
    double **kept; // for each column that has been wanted as written, a value for each particle
    // Closed snapshots wait here, since faulting in new pages would take longer than a step.
    Snapshot *spares;
    pthread_mutex_t spares_lock;
} Motion;

struct Snapshot {
    Table table;
    Motion *motion;
    Pose pose; // leaves out the traits that are as written
    float *storage;
    Snapshot *next_spare;
};

// SHOWN_TRAITS where the column is as written.
static size_t trait_of_column(const Snapshot *snapshot, size_t column) {
    size_t trait = 0;
    while (trait < SHOWN_TRAITS &&
           !(snapshot->pose.shown[trait] && snapshot->motion->swarm.columns[trait] == column))
        trait++;
    return trait;
}

static void widen(double *restrict out, const float *restrict in, size_t count, double origin) {
    enum { RUN = 8 }; // a fixed length is what gets the loop vectorised
    size_t i = 0;
    for (; i + RUN <= count; i += RUN)
        for (size_t lane = 0; lane < RUN; lane++)
            out[i + lane] = origin + (double)in[i + lane];
    for (; i < count; i++)
        out[i] = origin + (double)in[i];
}

static void read_rows(const Table *table, uint64_t first, size_t count, const size_t *columns,
                      size_t column_count, double *const *values) {
    const Snapshot *snapshot = (const Snapshot *)table;
    const Motion *motion = snapshot->motion;
    swarm_fill(&motion->swarm, &snapshot->pose, (size_t)first, count);
    for (size_t i = 0; i < column_count; i++) {
        const size_t trait = trait_of_column(snapshot, columns[i]);
        if (trait == SHOWN_TRAITS)
            memcpy(values[i], motion->kept[columns[i]] + first, count * sizeof(double));
        else
            widen(values[i], snapshot->pose.shown[trait] + first, count,
                  trait == TRAIT_RADIUS ? 0 : motion->swarm.origin[trait]);
    }
}

static const char *const *labels(const Table *table, size_t column, size_t *count) {
    const Table *written = ((const Snapshot *)table)->motion->written;
    return written->labels(written, column, count);
}

static uint64_t line_of_row(const Table *table, uint64_t row) {
    const Motion *motion = ((const Snapshot *)table)->motion;
    return motion->written->line_of_row(motion->written, row / motion->swarm.copies);
}

static void put_back(Snapshot *snapshot) {
    Motion *motion = snapshot->motion;
    pthread_mutex_lock(&motion->spares_lock);
    snapshot->next_spare = motion->spares;
    motion->spares = snapshot;
    pthread_mutex_unlock(&motion->spares_lock);
}

static void close_snapshot(Table *table) {
    Snapshot *snapshot = (Snapshot *)table;
    const Swarm *swarm = &snapshot->motion->swarm;
    swarm_fill(swarm, &snapshot->pose, 0, swarm->count);
    put_back(snapshot);
}

static Snapshot *take_snapshot(Motion *motion, size_t floats, Error *error) {
    pthread_mutex_lock(&motion->spares_lock);
    Snapshot *snapshot = motion->spares;
    motion->spares = snapshot ? snapshot->next_spare : NULL;
    pthread_mutex_unlock(&motion->spares_lock);
    if (snapshot)
        return snapshot;
    float *storage = memory_bulk(floats, sizeof *storage, error);
    snapshot = storage ? memory_zeroed(1, sizeof *snapshot, error) : NULL;
    if (!snapshot) {
        free(storage);
        return NULL;
    }
    *snapshot = (Snapshot){.table = *motion->written, .motion = motion, .storage = storage};
    snapshot->table.rows = motion->swarm.count;
    snapshot->table.read = read_rows;
    snapshot->table.gather = NULL;
    snapshot->table.labels = labels;
    snapshot->table.line_of_row = motion->written->line_of_row ? line_of_row : NULL;
    snapshot->table.close = close_snapshot;
    return snapshot;
}

// A generator would otherwise compute the column anew for every frame.
static bool keep_column(Motion *motion, size_t column, Error *error) {
    const Swarm *swarm = &motion->swarm;
    double *values = memory_bulk(swarm->count, sizeof *values, error);
    if (!values)
        return false;
    motion->written->read(motion->written, 0, (size_t)motion->written->rows, &column, 1, &values);
    for (size_t i = swarm->count; swarm->copies > 1 && i-- > 0;)
        values[i] = values[i / swarm->copies];
    motion->kept[column] = values;
    return true;
}

static bool read_source(Motion *motion, Error *error) {
    Series *source = motion->source;
    bool wanted[SERIES_MAX_COLUMNS];
    memset(wanted, true, sizeof wanted);
    if (!source->read(source, 0, wanted, &motion->written, error))
        return false;
    motion->swarm.table = motion->written;
    return motion->written || error_set(error, "%s has no frame to set in motion", source->name);
}

// A layer that only grows keeps its positions to the last digit.
static bool travels(const Swarm *swarm) {
    const MotionRules *rules = &swarm->rules;
    return !rules->grow.given || rules->burst.given || rules->gusts.given || rules->reentry.given ||
           rules->velocity[0] != 0 || rules->velocity[1] != 0 || rules->gravity[0] != 0 ||
           rules->gravity[1] != 0 || swarm->columns[TRAIT_VX] != NO_COLUMN ||
           swarm->columns[TRAIT_VY] != NO_COLUMN;
}

static Table *make_table(Timeline *timeline, uint64_t frame, const bool *wanted, Error *error) {
    Motion *motion = (Motion *)timeline;
    Swarm *swarm = &motion->swarm;
    const bool grows = swarm->rules.grow.given;
    const size_t stride = ROUND_UP(swarm->count, PARTICLE_BLOCK);
    Snapshot *snapshot = take_snapshot(motion, stride * (grows ? 3 : 2), error);
    if (!snapshot)
        return NULL;
    const uint64_t steps = (uint64_t)swarm->rules.warm_up + frame;
    const bool has_moved = swarm->rules.burst.given || (steps > 0 && travels(swarm));
    snapshot->pose.shown[TRAIT_X] = has_moved ? snapshot->storage : NULL;
    snapshot->pose.shown[TRAIT_Y] = has_moved ? snapshot->storage + stride : NULL;
    snapshot->pose.shown[TRAIT_RADIUS] = grows && steps > 0 ? snapshot->storage + 2 * stride : NULL;
    for (size_t column = 0; column < timeline->series.schema.column_count; column++) {
        const bool is_kept =
            (!wanted || wanted[column]) && trait_of_column(snapshot, column) == SHOWN_TRAITS;
        if (is_kept && !motion->kept[column] && !keep_column(motion, column, error)) {
            put_back(snapshot);
            return NULL;
        }
    }
    snapshot->pose.steps = steps;
    swarm_promise(swarm, &snapshot->pose);
    return &snapshot->table;
}

static void close_series(Series *series) {
    Motion *motion = (Motion *)series;
    while (motion->spares) {
        Snapshot *spare = motion->spares;
        motion->spares = spare->next_spare;
        free(spare->storage);
        free(spare);
    }
    for (size_t i = 0; motion->kept && i < series->schema.column_count; i++)
        free(motion->kept[i]);
    free((void *)motion->kept);
    swarm_free(&motion->swarm);
    if (motion->written)
        motion->written->close(motion->written);
    motion->source->close(motion->source);
    pthread_mutex_destroy(&motion->spares_lock);
    free(motion);
}

static size_t offered(const Schema *schema, ColumnRole role, const char *names) {
    const size_t column = column_with_role(schema, role);
    return column != NO_COLUMN ? column : column_named(schema, COLUMN_NUMBER, names);
}

static bool find_columns(Swarm *swarm, const Series *source, const Style *style, Error *error) {
    const Schema *schema = &source->schema;
    size_t *columns = swarm->columns;
    columns[TRAIT_X] = offered(schema, ROLE_X, "x");
    columns[TRAIT_Y] = offered(schema, ROLE_Y, "y");
    columns[TRAIT_Z] = offered(schema, ROLE_Z, "z");
    columns[TRAIT_RADIUS] = offered(schema, ROLE_RADIUS, "radius r");
    columns[TRAIT_VX] = column_named(schema, COLUMN_NUMBER, "vx");
    columns[TRAIT_VY] = column_named(schema, COLUMN_NUMBER, "vy");
    if ((style_has(style, SETTING_X) &&
         !column_find(source, "x", style->x, &columns[TRAIT_X], error)) ||
        (style_has(style, SETTING_Y) &&
         !column_find(source, "y", style->y, &columns[TRAIT_Y], error)) ||
        (style_has(style, SETTING_RADIUS_BY) &&
         !column_find(source, "radius_by", style->radius_by, &columns[TRAIT_RADIUS], error)))
        return false;
    if (style_has(style, SETTING_RADIUS) && !style->radius.in_pixels)
        swarm->default_radius = style->radius.value;
    if (columns[TRAIT_X] == NO_COLUMN || columns[TRAIT_Y] == NO_COLUMN)
        return error_set(error, "found no columns x and y to move; name them with \"x\" and \"y\"");
    if (swarm->rules.grow.given && columns[TRAIT_RADIUS] == NO_COLUMN)
        return error_set(error, "to grow, each circle needs an \"r\" of its own");
    return true;
}

Series *motion_open(Series *source, const MotionRules *rules, const Style *style, uint64_t frames,
                    Pool *pool, Error *error) {
    Motion *motion = memory_zeroed(1, sizeof *motion, error);
    if (!motion) {
        source->close(source);
        return NULL;
    }
    *motion = (Motion){
        .timeline = {{.name = source->name, .schema = source->schema, .close = close_series},
                     .make = make_table},
        .source = source,
        .swarm = {.rules = *rules, .pool = pool, .vectors = vectors_widest()},
        .kept = (double **)memory_zeroed(source->schema.column_count, sizeof(double *), error),
        .spares_lock = PTHREAD_MUTEX_INITIALIZER};
    timeline_start(&motion->timeline, frames);
    if (motion->kept && find_columns(&motion->swarm, source, style, error) &&
        read_source(motion, error) && swarm_place(&motion->swarm, error))
        return &motion->timeline.series;
    close_series(&motion->timeline.series);
    return NULL;
}

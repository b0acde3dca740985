// Opening a frame steps nothing, since that would hold up the threads that draw earlier frames, and
// a GPU steps its own particles. Whoever first reads a part of a frame's table steps that part.
#include "scenes/tables/motion.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/core/vectors.h"
#include "scenes/tables/columns.h"

enum { PART_BLOCKS = 16, PART_ROWS = PART_BLOCKS * PARTICLE_BLOCK };

// The particles that one thread steps at a time.
typedef struct {
    pthread_mutex_t lock;
    bool is_placed;
    uint64_t steps;
} ParticlePart;

typedef struct MovedTable MovedTable;

typedef struct {
    Series series;
    Motion motion;
    Series *source;
    Table *start;
    Pool *pool;
    size_t count, part_count; // of particles, and of their parts
    Particles *blocks;
    Launches *launches; // only for a burst
    ParticlePart *parts;
    double **unmoved; // for each column that has been wanted as in `start`, a value a particle

    pthread_rwlock_t lock; // over the two lists
    MovedTable *open;      // oldest first
    MovedTable *spares;    // reused, since faulting in new pages would take longer than a step
    Column columns[];
} MovingSeries;

struct MovedTable {
    Table table;
    MovingSeries *series;
    MovedTable *next;
    float *moved;            // [property][whole parts]
    atomic_bool is_filled[]; // for each part
};

typedef struct {
    const MovingSeries *series;
    size_t block;
    uint64_t from, to;
} StepJob;

SHARED_INLINE void step_block(const StepJob *job) {
    const MovingSeries *series = job->series;
    particles_step(&series->motion, &series->blocks[job->block],
                   series->motion.rules.burst.given ? &series->launches[job->block] : NULL,
                   (uint32_t)(job->block * PARTICLE_BLOCK), job->from, job->to);
}
VECTOR_VARIANTS(STEP_BLOCK, step_block);

// Reads rows of `start`, with NaN for the properties that it lacks.
static void read_start(const Motion *motion, uint64_t first, size_t count, double *cells,
                       size_t stride) {
    size_t columns[PARTICLE_PROPERTY_COUNT], used = 0;
    double *values[PARTICLE_PROPERTY_COUNT];
    for (size_t property = 0; property < PARTICLE_PROPERTY_COUNT; property++) {
        columns[used] = motion->columns[property];
        values[used] = cells + property * stride;
        for (size_t i = 0; i < count; i++)
            values[used][i] = NAN;
        used += columns[used] != NO_COLUMN;
    }
    motion->start->read(motion->start, first, count, columns, used, values);
}

static void place_part(const MovingSeries *series, size_t part) {
    enum { BATCH = 1024 };
    const size_t copies = series->motion.copies,
                 end = MIN_OF((part + 1) * PART_ROWS, series->count);
    double cells[PARTICLE_PROPERTY_COUNT][BATCH];
    for (size_t first = part * PART_ROWS; first < end; first += BATCH) {
        const size_t last = MIN_OF(first + BATCH, end) - 1, first_row = first / copies;
        read_start(&series->motion, first_row, last / copies - first_row + 1, cells[0], BATCH);
        for (size_t index = first; index <= last; index++) {
            double row[PARTICLE_PROPERTY_COUNT];
            for (size_t property = 0; property < PARTICLE_PROPERTY_COUNT; property++)
                row[property] = cells[property][index / copies - first_row];
            const size_t block = index / PARTICLE_BLOCK;
            particle_place(&series->motion, (uint32_t)index, row, &series->blocks[block],
                           series->launches ? &series->launches[block] : NULL);
        }
    }
    series->parts[part].is_placed = true;
    series->parts[part].steps = 0;
}

static float *moved_values(const MovedTable *table, int property) {
    return table->moved + (size_t)property * table->series->part_count * PART_ROWS;
}

static int moved_count(const Motion *motion) {
    return motion->rules.grow.given ? MOVED_COUNT : PARTICLE_RADIUS;
}

// With the part's lock held.
static void step_part(MovedTable *table, size_t part) {
    const MovingSeries *series = table->series;
    ParticlePart *state = &series->parts[part];
    const uint64_t steps = motion_steps(&series->motion, table->table.frame);
    if (!state->is_placed || state->steps > steps)
        place_part(series, part);
    const size_t end = MIN_OF((part + 1) * PART_BLOCKS, DIVIDE_UP(series->count, PARTICLE_BLOCK));
    for (size_t block = part * PART_BLOCKS; block < end; block++) {
        STEP_BLOCK[vectors_widest()](&(StepJob){series, block, state->steps, steps});
        const Particles *p = &series->blocks[block];
        const float *values[MOVED_COUNT] = {p->x, p->y, p->radius};
        for (int property = 0; property < moved_count(&series->motion); property++)
            memcpy(moved_values(table, property) + block * PARTICLE_BLOCK, values[property],
                   sizeof p->x);
    }
    state->steps = steps;
    table->is_filled[part] = true;
}

// Fills the open tables of earlier frames on the way, since going back means starting again.
static void fill_part(const MovedTable *table, size_t part, bool waits) {
    MovingSeries *series = table->series;
    pthread_mutex_t *lock = &series->parts[part].lock;
    if (table->is_filled[part] || (waits ? pthread_mutex_lock : pthread_mutex_trylock)(lock) != 0)
        return;
    pthread_rwlock_rdlock(&series->lock);
    for (MovedTable *other = series->open; !table->is_filled[part]; other = other->next)
        if (!other->is_filled[part] && other->table.frame <= table->table.frame)
            step_part(other, part);
    pthread_rwlock_unlock(&series->lock);
    pthread_mutex_unlock(lock);
}

// Leaves a part that another thread is stepping, so that threads at several frames share the work.
static void fill_task(void *table, size_t part, unsigned worker) {
    (void)worker;
    fill_part(table, part, false);
}

static bool prepare_rows(const Table *table, bool for_gathering, Pool *pool, Error *error) {
    (void)for_gathering, (void)error;
    pool_run(pool, ((const MovedTable *)table)->series->part_count, fill_task, (void *)table);
    return true;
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

static void read_rows(const Table *base, uint64_t first, size_t count, const size_t *columns,
                      size_t column_count, double *const *values) {
    const MovedTable *table = (const MovedTable *)base;
    for (size_t i = 0; i < column_count; i++) {
        const int property = motion_property_of(base->motion, base->frame, columns[i]);
        if (property == MOVED_COUNT) {
            memcpy(values[i], table->series->unmoved[columns[i]] + first, count * sizeof(double));
            continue;
        }
        for (size_t part = first / PART_ROWS; part < DIVIDE_UP(first + count, PART_ROWS); part++)
            fill_part(table, part, true);
        widen(values[i], moved_values(table, property) + first, count,
              base->motion->origin[property]);
    }
}

static void gather_rows(const Table *base, const uint32_t *rows, size_t count,
                        const size_t *columns, size_t column_count, double *const *values) {
    const MovedTable *table = (const MovedTable *)base;
    for (size_t i = 0; i < column_count; i++) {
        const int property = motion_property_of(base->motion, base->frame, columns[i]);
        for (size_t row = 0; row < count && property == MOVED_COUNT; row++)
            values[i][row] = table->series->unmoved[columns[i]][rows[row]];
        for (size_t row = 0; row < count && property != MOVED_COUNT; row++) {
            if (!table->is_filled[rows[row] / PART_ROWS])
                fill_part(table, rows[row] / PART_ROWS, true);
            values[i][row] =
                base->motion->origin[property] + (double)moved_values(table, property)[rows[row]];
        }
    }
}

static const char *const *labels_of(const Table *table, size_t column, size_t *count) {
    return table->motion->start->labels(table->motion->start, column, count);
}

static uint64_t line_of_row(const Table *table, uint64_t row) {
    return table->motion->start->line_of_row(table->motion->start, row / table->motion->copies);
}

// The link that leads to a table in the list of open ones, or with NULL that list's end.
static MovedTable **link_to(MovingSeries *series, const MovedTable *table) {
    MovedTable **link = &series->open;
    while (*link != table)
        link = &(*link)->next;
    return link;
}

static void close_table(Table *base) {
    MovedTable *table = (MovedTable *)base;
    MovingSeries *series = table->series;
    pthread_rwlock_wrlock(&series->lock);
    *link_to(series, table) = table->next;
    table->next = series->spares;
    series->spares = table;
    pthread_rwlock_unlock(&series->lock);
}

// With the lists' lock held.
static bool add_spare(MovingSeries *series, Error *error) {
    MovedTable *table =
        memory_zeroed(1, sizeof *table + series->part_count * sizeof(atomic_bool), error);
    if (!table)
        return false;
    table->moved = memory_bulk((size_t)moved_count(&series->motion) * series->part_count,
                               PART_ROWS * sizeof(float), error);
    if (!table->moved) {
        free(table);
        return false;
    }
    table->series = series;
    table->table = *series->start; // for its box
    table->table.rows = series->count;
    table->table.program = NULL;
    table->table.motion = &series->motion;
    table->table.read = read_rows;
    table->table.gather = gather_rows;
    table->table.view = NULL;
    table->table.prepare = prepare_rows;
    table->table.labels = labels_of;
    table->table.line_of_row = series->start->line_of_row ? line_of_row : NULL;
    table->table.close = close_table;
    series->spares = table;
    return true;
}

// A generator would otherwise compute the column anew for every frame.
static bool keep_unmoved(MovingSeries *series, size_t column, Error *error) {
    double *values = series->unmoved[column] = memory_bulk(series->count, sizeof *values, error);
    if (!values)
        return false;
    table_copy(series->start, &column, 1, &values, series->pool);
    for (size_t i = series->count; series->motion.copies > 1 && i-- > 0;)
        values[i] = values[i / series->motion.copies];
    return true;
}

static bool read_frame(Series *base, uint64_t frame, const bool *wanted, Table **result,
                       Error *error) {
    MovingSeries *series = (MovingSeries *)base;
    *result = NULL;
    if (frame >= base->frames)
        return true;
    for (size_t column = 0; column < base->schema.column_count; column++)
        if (wanted[column] && !series->unmoved[column] &&
            motion_property_of(&series->motion, frame, column) == MOVED_COUNT &&
            !keep_unmoved(series, column, error))
            return false;
    pthread_rwlock_wrlock(&series->lock);
    if (series->spares || add_spare(series, error)) {
        MovedTable *table = *link_to(series, NULL) = series->spares;
        series->spares = table->next;
        table->next = NULL;
        table->table.frame = frame;
        memset((void *)table->is_filled, 0, series->part_count * sizeof(atomic_bool));
        *result = &table->table;
    }
    pthread_rwlock_unlock(&series->lock);
    return *result != NULL;
}

static void close_series(Series *base) {
    MovingSeries *series = (MovingSeries *)base;
    for (MovedTable *spare; (spare = series->spares); free(spare)) {
        series->spares = spare->next;
        free(spare->moved);
    }
    for (size_t i = 0; series->unmoved && i < base->schema.column_count; i++)
        free(series->unmoved[i]);
    free((void *)series->unmoved);
    free(series->parts);
    free(series->blocks);
    free(series->launches);
    if (series->start)
        series->start->close(series->start);
    series->source->close(series->source);
    free(series);
}

static size_t column_for(const Schema *schema, ColumnRole role, const char *names) {
    const size_t column = column_with_role(schema, role);
    return column != NO_COLUMN ? column : column_named(schema, COLUMN_NUMBER, names);
}

static bool find_columns(Motion *motion, const Series *source, const Style *style, Error *error) {
    const Schema *schema = &source->schema;
    const MotionRules *rules = &motion->rules;
    size_t *columns = motion->columns;
    columns[PARTICLE_X] = column_for(schema, ROLE_X, "x");
    columns[PARTICLE_Y] = column_for(schema, ROLE_Y, "y");
    columns[PARTICLE_Z] = column_for(schema, ROLE_Z, "z");
    columns[PARTICLE_RADIUS] = column_for(schema, ROLE_RADIUS, "radius r");
    columns[PARTICLE_VX] = column_named(schema, COLUMN_NUMBER, "vx");
    columns[PARTICLE_VY] = column_named(schema, COLUMN_NUMBER, "vy");
    if ((style_has(style, SETTING_X) &&
         !column_find(source, "x", style->x, &columns[PARTICLE_X], error)) ||
        (style_has(style, SETTING_Y) &&
         !column_find(source, "y", style->y, &columns[PARTICLE_Y], error)) ||
        (style_has(style, SETTING_RADIUS_BY) &&
         !column_find(source, "radius_by", style->radius_by, &columns[PARTICLE_RADIUS], error)))
        return false;
    if (style_has(style, SETTING_RADIUS) && !style->radius.in_pixels)
        motion->default_radius = style->radius.value;
    motion->travels = !rules->grow.given || rules->gusts.given || rules->reentry.given ||
                      rules->velocity[0] != 0 || rules->velocity[1] != 0 ||
                      rules->gravity[0] != 0 || rules->gravity[1] != 0 ||
                      columns[PARTICLE_VX] != NO_COLUMN || columns[PARTICLE_VY] != NO_COLUMN;
    if (columns[PARTICLE_X] == NO_COLUMN || columns[PARTICLE_Y] == NO_COLUMN)
        return error_set(error, "found no columns x and y to move; name them with \"x\" and \"y\"");
    return !rules->grow.given || columns[PARTICLE_RADIUS] != NO_COLUMN ||
           error_set(error, "to grow, each circle needs an \"r\" of its own");
}

// A float cannot follow circles that are far from 0 compared with their own extent. Those are
// measured from one of their number.
static void choose_origin(Motion *motion) {
    enum { SAMPLE = 1024, FAR = 1024 };
    double cells[PARTICLE_PROPERTY_COUNT][SAMPLE], anchor[2] = {NAN, NAN}, extent = 0;
    const size_t count = (size_t)MIN_OF(motion->start->rows, SAMPLE);
    read_start(motion, 0, count, cells[0], SAMPLE);
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < 2; axis++) {
            const double own = cells[PARTICLE_RADIUS][i];
            anchor[axis] = isfinite(anchor[axis]) ? anchor[axis] : cells[axis][i];
            extent = fmax(extent, fabs(cells[axis][i] - anchor[axis]) +
                                      (isnan(own) ? motion->default_radius : own));
        }
    for (int axis = 0; axis < 2; axis++)
        motion->origin[axis] = fabs(anchor[axis]) > FAR * extent ? anchor[axis] : 0;
}

static bool open_start(MovingSeries *series, Error *error) {
    Motion *motion = &series->motion;
    bool wanted[SERIES_MAX_COLUMNS];
    memset(wanted, true, sizeof wanted);
    if (!series->source->read(series->source, 0, wanted, &series->start, error))
        return false;
    if (!(motion->start = series->start))
        return error_set(error, "%s has no frame to set in motion", series->source->name);
    motion->copies = motion->rules.burst.given ? (size_t)motion->rules.burst.sparks : 1;
    if (motion->start->rows > MAX_STORED_CIRCLES / motion->copies)
        return error_set(error, "cannot move more than the limit of %" PRIu64 " circles",
                         MAX_STORED_CIRCLES);
    choose_origin(motion);
    for (size_t i = 0; i < series->series.schema.column_count; i++) {
        series->columns[i] = series->source->schema.columns[i];
        series->columns[i].is_constant = motion_property_of(motion, 1, i) == MOVED_COUNT;
    }
    return true;
}

static bool allocate_particles(MovingSeries *series, Error *error) {
    series->count = (size_t)series->start->rows * series->motion.copies;
    series->part_count = DIVIDE_UP(series->count, PART_ROWS);
    const size_t blocks = DIVIDE_UP(series->count, PARTICLE_BLOCK);
    const size_t columns = series->series.schema.column_count;
    if (!(series->unmoved = (double **)memory_zeroed(columns, sizeof(double *), error)) ||
        !(series->parts = memory_zeroed(series->part_count, sizeof(ParticlePart), error)) ||
        !(series->blocks = memory_bulk(blocks, sizeof(Particles), error)))
        return false;
    for (size_t part = 0; part < series->part_count; part++)
        series->parts[part].lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (blocks > 0) // its spare places are stepped too
        memset(&series->blocks[blocks - 1], 0, sizeof(Particles));
    return !series->motion.rules.burst.given ||
           (series->launches = memory_zeroed(blocks, sizeof(Launches), error));
}

Series *motion_open(Series *source, const MotionRules *rules, const Style *style, uint64_t frames,
                    Pool *pool, Error *error) {
    MovingSeries *series =
        memory_zeroed(1, sizeof *series + source->schema.column_count * sizeof(Column), error);
    if (!series) {
        source->close(source);
        return NULL;
    }
    *series = (MovingSeries){
        .series = {source->name, source->schema, frames, .read = read_frame, .close = close_series},
        .motion.rules = *rules,
        .source = source,
        .pool = pool,
        .lock = PTHREAD_RWLOCK_INITIALIZER};
    series->series.schema.columns = series->columns;
    if (find_columns(&series->motion, source, style, error) && open_start(series, error) &&
        allocate_particles(series, error))
        return &series->series;
    close_series(&series->series);
    return NULL;
}

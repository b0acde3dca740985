#include "scenes/motion/swarm.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "kernels/core/canvas.h"
#include "kernels/core/memory.h"
#include "kernels/core/portable_math.h"
#include "scenes/timeline.h"

enum {
    BATCH = 1024,     // rows read at a time
    PART_BLOCKS = 16, // what one thread steps at a time
    PART_SIZE = PART_BLOCKS * PARTICLE_BLOCK,
    WORTH_THREADS = 1 << 20 // particle steps: about half a millisecond
};

struct Part {
    _Atomic uint64_t filled; // all poses up to this serial hold the part
    pthread_mutex_t lock;    // over `steps` and the part's blocks
    uint64_t steps;
};

typedef struct {
    double traits[TRAIT_COUNT][BATCH];
    size_t count;
} Batch;

// Any trait but the position has its default where the column or the cell is missing.
static void read_batch(const Swarm *swarm, uint64_t first, Batch *batch) {
    size_t columns[TRAIT_COUNT], column_count = 0;
    double *values[TRAIT_COUNT];
    batch->count = (size_t)MIN_OF(swarm->table->rows - first, BATCH);
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++) {
        columns[column_count] = swarm->columns[trait];
        values[column_count] = batch->traits[trait];
        column_count += swarm->columns[trait] != NO_COLUMN;
    }
    swarm->table->read(swarm->table, first, batch->count, columns, column_count, values);
    for (Trait trait = TRAIT_RADIUS; trait < TRAIT_COUNT; trait++)
        for (size_t i = 0; i < batch->count; i++)
            if (swarm->columns[trait] == NO_COLUMN || isnan(batch->traits[trait][i]))
                batch->traits[trait][i] = trait == TRAIT_RADIUS ? swarm->default_radius : 0;
}

// A float cannot follow circles that are far from 0 compared with their own extent. Those are
// measured from one of their number.
static void choose_origin(Swarm *swarm) {
    const double far = 1024;
    Batch batch;
    read_batch(swarm, 0, &batch);
    double anchor[2] = {NAN, NAN}, extent = 0;
    for (size_t i = 0; i < batch.count; i++) {
        for (Trait axis = TRAIT_X; axis <= TRAIT_Y; axis++) {
            const double position = batch.traits[axis][i];
            anchor[axis] = isfinite(anchor[axis]) ? anchor[axis] : position;
            extent = fmax(extent, fabs(position - anchor[axis]) + batch.traits[TRAIT_RADIUS][i]);
        }
    }
    for (Trait axis = TRAIT_X; axis <= TRAIT_Y; axis++)
        swarm->origin[axis] = fabs(anchor[axis]) > far * extent ? anchor[axis] : 0;
}

static void launch_spark(const Swarm *swarm, size_t index) {
    const Burst *burst = &swarm->rules.burst;
    Particles *p = &swarm->blocks[index / PARTICLE_BLOCK];
    Launches *launches = &swarm->launches[index / PARTICLE_BLOCK];
    const size_t i = index % PARTICLE_BLOCK;
    const float angle = (float)(index % swarm->copies) * (float)burst->arc / (float)swarm->copies;
    const float across = (float)portable_cos((double)angle),
                up = (float)portable_sin((double)angle);
    launches->center_x[i] = p->x[i];
    launches->center_y[i] = p->y[i];
    launches->x[i] = p->x[i] += across * (float)burst->offset;
    launches->y[i] = p->y[i] += up * (float)burst->offset;
    launches->vx[i] = p->vx[i] += (float)((double)across * burst->speed);
    launches->vy[i] = p->vy[i] += (float)((double)up * burst->speed);
}

static void place_particle(const Swarm *swarm, size_t index, const Batch *batch, size_t row) {
    const MotionRules *rules = &swarm->rules;
    Particles *p = &swarm->blocks[index / PARTICLE_BLOCK];
    const size_t i = index % PARTICLE_BLOCK;
    p->x[i] = (float)(batch->traits[TRAIT_X][row] - swarm->origin[0]);
    p->y[i] = (float)(batch->traits[TRAIT_Y][row] - swarm->origin[1]);
    p->radius[i] = (float)batch->traits[TRAIT_RADIUS][row];
    p->vx[i] = (float)(batch->traits[TRAIT_VX][row] + rules->velocity[0]);
    p->vy[i] = (float)(batch->traits[TRAIT_VY][row] + rules->velocity[1]);
    p->response[i] =
        float_clamp(1 - (float)batch->traits[TRAIT_Z][row], (float)rules->far_response, 1);
    if (rules->burst.given)
        launch_spark(swarm, index);
}

static size_t count_parts(const Swarm *swarm) {
    return DIVIDE_UP(swarm->count, PART_SIZE);
}

static void start_over(Swarm *swarm) {
    Batch batch;
    size_t index = 0;
    for (uint64_t first = 0; first < swarm->table->rows; first += BATCH) {
        read_batch(swarm, first, &batch);
        for (size_t row = 0; row < batch.count; row++)
            for (size_t copy = 0; copy < swarm->copies; copy++)
                place_particle(swarm, index++, &batch, row);
    }
    for (size_t part = 0; part < count_parts(swarm); part++)
        swarm->parts[part].steps = 0;
    swarm->steps = 0;
}

bool swarm_place(Swarm *swarm, Error *error) {
    const bool bursts = swarm->rules.burst.given;
    swarm->copies = bursts ? (size_t)swarm->rules.burst.sparks : 1;
    if (swarm->table->rows > MAX_STORED_CIRCLES / swarm->copies)
        return error_set(error, "cannot move more than the limit of %" PRIu64 " circles",
                         MAX_STORED_CIRCLES);
    swarm->count = (size_t)swarm->table->rows * swarm->copies;
    const size_t blocks = DIVIDE_UP(swarm->count, PARTICLE_BLOCK);
    swarm->parts = memory_zeroed(count_parts(swarm), sizeof *swarm->parts, error);
    swarm->blocks = swarm->parts ? memory_bulk(blocks, sizeof *swarm->blocks, error) : NULL;
    if (swarm->blocks && bursts)
        swarm->launches = memory_zeroed(blocks, sizeof *swarm->launches, error);
    if (!swarm->blocks || (bursts && !swarm->launches)) {
        swarm_free(swarm);
        return false;
    }
    for (size_t part = 0; part < count_parts(swarm); part++)
        swarm->parts[part].lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (blocks > 0) {
        memset(&swarm->blocks[blocks - 1], 0, sizeof *swarm->blocks);
        choose_origin(swarm);
    }
    start_over(swarm);
    return true;
}

void swarm_free(Swarm *swarm) {
    free(swarm->parts);
    free(swarm->blocks);
    free(swarm->launches);
    swarm->parts = NULL;
    swarm->blocks = NULL;
    swarm->launches = NULL;
}

static void step_part(const Swarm *swarm, size_t index, const Pose *pose) {
    Part *part = &swarm->parts[index];
    const size_t end = MIN_OF((index + 1) * PART_BLOCKS, DIVIDE_UP(swarm->count, PARTICLE_BLOCK));
    for (size_t block = index * PART_BLOCKS; block < end; block++) {
        Particles *p = &swarm->blocks[block];
        StepJob job = {.rules = &swarm->rules,
                       .origin = {swarm->origin[0], swarm->origin[1]},
                       .particles = p,
                       .launches = swarm->launches ? &swarm->launches[block] : NULL,
                       .first_index = (uint32_t)(block * PARTICLE_BLOCK),
                       .from = part->steps,
                       .to = pose->steps};
        particles_step(&job, swarm->vectors);
        const float *traits[SHOWN_TRAITS] = {p->x, p->y, p->radius};
        for (size_t trait = 0; trait < SHOWN_TRAITS; trait++)
            if (pose->shown[trait])
                memcpy(pose->shown[trait] + block * PARTICLE_BLOCK, traits[trait], sizeof p->x);
    }
    part->steps = pose->steps;
    part->filled = pose->serial;
}

// Fills the earlier poses on the way, since there is no stepping back to them.
static void fill_part(const Swarm *swarm, size_t index, const Pose *pose) {
    Part *part = &swarm->parts[index];
    const uint64_t serial = pose->serial;
    if (part->filled >= serial)
        return;
    pthread_mutex_lock(&part->lock);
    while (part->filled < serial) {
        const Pose *next = pose;
        while (next->serial > part->filled + 1)
            next = next->earlier;
        step_part(swarm, index, next);
    }
    pthread_mutex_unlock(&part->lock);
}

void swarm_fill(const Swarm *swarm, const Pose *pose, size_t first, size_t count) {
    for (size_t part = first / PART_SIZE; part < DIVIDE_UP(first + count, PART_SIZE); part++)
        fill_part(swarm, part, pose);
}

static void fill_latest(void *context, size_t part, unsigned worker) {
    (void)worker;
    const Swarm *swarm = context;
    if (swarm->parts[part].filled < swarm->serial)
        fill_part(swarm, part, swarm->latest);
}

void swarm_promise(Swarm *swarm, Pose *pose) {
    if (pose->steps < swarm->steps) {
        pool_run(NULL, count_parts(swarm), fill_latest, swarm);
        start_over(swarm);
    }
    const bool is_long = (pose->steps - swarm->steps) * swarm->count >= WORTH_THREADS;
    pose->earlier = swarm->latest;
    pose->serial = ++swarm->serial;
    swarm->latest = pose;
    swarm->steps = pose->steps;
    if (is_long) // its reader may have only one thread
        pool_run(swarm->pool, count_parts(swarm), fill_latest, swarm);
}

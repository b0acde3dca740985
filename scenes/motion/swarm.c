#include "scenes/motion/swarm.h"

#include <inttypes.h>
#include <stdlib.h>

#include "kernels/core/canvas.h"
#include "kernels/core/memory.h"
#include "scenes/portable_math.h"
#include "scenes/timeline.h"

enum {
    BATCH = 1024,           // rows read at a time
    TASK_BLOCKS = 32,       // a thread's share at a time
    WORTH_THREADS = 1 << 20 // particle steps: about half a millisecond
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

static void start_over(Swarm *swarm) {
    Batch batch;
    size_t index = 0;
    for (uint64_t first = 0; first < swarm->table->rows; first += BATCH) {
        read_batch(swarm, first, &batch);
        for (size_t row = 0; row < batch.count; row++)
            for (size_t copy = 0; copy < swarm->copies; copy++)
                place_particle(swarm, index++, &batch, row);
    }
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
    swarm->blocks = memory_bulk(blocks, sizeof *swarm->blocks, error);
    if (swarm->blocks && bursts)
        swarm->launches = memory_zeroed(blocks, sizeof *swarm->launches, error);
    if (!swarm->blocks || (bursts && !swarm->launches)) {
        swarm_free(swarm);
        return false;
    }
    if (blocks > 0) {
        memset(&swarm->blocks[blocks - 1], 0, sizeof *swarm->blocks);
        choose_origin(swarm);
    }
    start_over(swarm);
    return true;
}

void swarm_free(Swarm *swarm) {
    free(swarm->blocks);
    free(swarm->launches);
    swarm->blocks = NULL;
    swarm->launches = NULL;
}

typedef struct {
    const Swarm *swarm;
    uint64_t steps;
    float *const *shown;
} Move;

static void move_blocks(void *context, size_t task, unsigned worker) {
    (void)worker;
    const Move *move = context;
    const Swarm *swarm = move->swarm;
    const size_t end = MIN_OF((task + 1) * TASK_BLOCKS, DIVIDE_UP(swarm->count, PARTICLE_BLOCK));
    for (size_t block = task * TASK_BLOCKS; block < end; block++) {
        Particles *p = &swarm->blocks[block];
        StepJob job = {.rules = &swarm->rules,
                       .origin = {swarm->origin[0], swarm->origin[1]},
                       .particles = p,
                       .launches = swarm->launches ? &swarm->launches[block] : NULL,
                       .first_index = (uint32_t)(block * PARTICLE_BLOCK),
                       .from = swarm->steps,
                       .to = move->steps};
        particles_step(&job, swarm->vectors);
        const float *traits[SHOWN_TRAITS] = {p->x, p->y, p->radius};
        for (size_t trait = 0; trait < SHOWN_TRAITS; trait++)
            if (move->shown[trait])
                memcpy(move->shown[trait] + block * PARTICLE_BLOCK, traits[trait], sizeof p->x);
    }
}

void swarm_move(Swarm *swarm, uint64_t steps, float *const shown[SHOWN_TRAITS]) {
    if (steps < swarm->steps)
        start_over(swarm);
    Move move = {swarm, steps, shown};
    const bool is_long = (steps - swarm->steps) * swarm->count >= WORTH_THREADS;
    pool_run(is_long ? swarm->pool : NULL, DIVIDE_UP(swarm->count, TASK_BLOCKS * PARTICLE_BLOCK),
             move_blocks, &move);
    swarm->steps = steps;
}

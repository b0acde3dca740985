// All the particles of a moving layer: where they start, and where they are now.
#pragma once

#include "formats/series.h"
#include "kernels/core/pool.h"
#include "scenes/mapping/columns.h"
#include "scenes/motion/step.h"

typedef enum { TRAIT_X, TRAIT_Y, TRAIT_RADIUS, TRAIT_Z, TRAIT_VX, TRAIT_VY, TRAIT_COUNT } Trait;

// Only the traits before this one change as a picture shows them.
enum { SHOWN_TRAITS = TRAIT_Z };

// Set the members down to `vectors`, and zero the rest.
typedef struct {
    MotionRules rules;
    const Table *table;
    size_t columns[TRAIT_COUNT];
    double default_radius;
    Pool *pool;
    Vectors vectors;

    size_t count;  // of particles
    size_t copies; // that each row makes
    double origin[2];
    Particles *blocks;
    Launches *launches;
    uint64_t steps;
} Swarm;

// Puts the particles where they start.
bool swarm_place(Swarm *swarm, Error *error) MUST_CHECK;
void swarm_free(Swarm *swarm);

// Goes to where `steps` steps from the start lead, and copies each shown trait to its array unless
// that is NULL. The arrays hold whole blocks, and positions in them are measured from `origin`.
void swarm_move(Swarm *swarm, uint64_t steps, float *const shown[SHOWN_TRAITS]);

// All the particles of a moving layer: where they start, and where they are now.
//
// Frames are taken one at a time, so stepping as they are taken would hold up all the threads that
// draw them. A pose is therefore only promised, and whoever first reads a part of it steps that
// part. Threads at different frames follow each other through the parts.
#pragma once

#include "formats/read/series.h"
#include "kernels/core/pool.h"
#include "scenes/mapping/columns.h"
#include "scenes/motion/step.h"

typedef enum { TRAIT_X, TRAIT_Y, TRAIT_RADIUS, TRAIT_Z, TRAIT_VX, TRAIT_VY, TRAIT_COUNT } Trait;

// Only the traits before this one change as a picture shows them.
enum { SHOWN_TRAITS = TRAIT_Z };

typedef struct Pose Pose;
typedef struct Part Part;

// The particles after some steps from the start. Set the members down to `shown`.
struct Pose {
    uint64_t steps;
    // NULL for a trait that is not wanted. The arrays hold whole blocks, and positions in them are
    // measured from the swarm's `origin`.
    float *shown[SHOWN_TRAITS];

    uint64_t serial;     // counts promises, from 1
    const Pose *earlier; // valid only until that one is wholly filled
};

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
    Part *parts;
    const Pose *latest;     // the last to be promised
    uint64_t serial, steps; // what it had then
} Swarm;

// Puts the particles where they start.
bool swarm_place(Swarm *swarm, Error *error) MUST_CHECK;
void swarm_free(Swarm *swarm);

// One thread promises at a time. A pose must stay as it is until it is wholly filled.
void swarm_promise(Swarm *swarm, Pose *pose);

// Makes sure that a pose's arrays hold these particles. Any thread may call this at any time.
void swarm_fill(const Swarm *swarm, const Pose *pose, size_t first, size_t count);

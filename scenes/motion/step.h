// The rules of motion, applied to a block of particles at a time.
//
// Particles do not interact, so a block can take many steps while it is in the cache. All the
// arithmetic is float32, in the order written, which the classic scenes depend on.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "kernels/core/vectors.h"

enum { PARTICLE_BLOCK = 256 };

// Sides that are not given lie at infinity.
typedef struct {
    double left, right, bottom, top;
} Walls;

typedef struct {
    bool given;
    Walls walls;
    bool by_center; // rather than by the rim
    double keep;    // the share of its speed that a particle keeps
    double rest;    // on the floor, smaller changes than this end in rest
} Bounce;

typedef struct {
    bool given;
    double strength[2];
    double cell; // the side of the squares within which a particle's gust is steady
} Gusts;

typedef struct {
    bool given;
    Walls walls;   // particles start again above the top
    double spread; // the greatest sideways speed that they start with
} Reentry;

typedef struct {
    bool given;
    double rate, limit, restart;
} Grow;

typedef struct {
    bool given;
    double sparks, speed, offset, reach, arc;
} Burst;

// As the scene file gives them, in data units and seconds.
typedef struct {
    double fps, warm_up;
    double velocity[2], gravity[2], drag;
    double far_response; // forces are scaled by 1 - z, but by no less than this
    Bounce bounce;
    Gusts gusts;
    Reentry reentry;
    Grow grow;
    Burst burst;
    uint32_t seed;
} MotionRules;

typedef struct {
    float x[PARTICLE_BLOCK], y[PARTICLE_BLOCK], radius[PARTICLE_BLOCK];
    float vx[PARTICLE_BLOCK], vy[PARTICLE_BLOCK], response[PARTICLE_BLOCK];
} Particles;

// Where sparks come from, and how they start again.
typedef struct {
    float center_x[PARTICLE_BLOCK], center_y[PARTICLE_BLOCK];
    float x[PARTICLE_BLOCK], y[PARTICLE_BLOCK], vx[PARTICLE_BLOCK], vy[PARTICLE_BLOCK];
} Launches;

typedef struct {
    const MotionRules *rules;
    double origin[2]; // what positions are measured from
    Particles *particles;
    const Launches *launches; // only for a burst
    uint32_t first_index;     // of the block's first particle
    uint64_t from, to;        // the steps taken before, and after
} StepJob;

void particles_step(StepJob *job, Vectors vectors);

// The rules of motion: as plain data, and as the arithmetic that every back end compiles.
//
// Particles do not interact, so a block of them can take many steps while it is in the CPU's cache
// or a GPU thread's registers. The arithmetic is float32, in the order written, which the classic
// scenes depend on.
#pragma once

#include "kernels/core/canvas.h"
#include "kernels/core/portable_math.h"
#include "kernels/core/table.h"

BEGIN_C_API

#ifdef __CUDACC__
enum { PARTICLE_BLOCK = 1 };
#else
enum { PARTICLE_BLOCK = 256 };
#endif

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

// What a particle starts from. A picture shows the changes in the first MOVED_COUNT.
typedef enum {
    PARTICLE_X,
    PARTICLE_Y,
    PARTICLE_RADIUS,
    PARTICLE_Z,
    PARTICLE_VX,
    PARTICLE_VY,
    PARTICLE_PROPERTY_COUNT,
    MOVED_COUNT = PARTICLE_Z,
} ParticleProperty;

// Frame K shows the particles after `rules.warm_up` + K steps.
struct Motion {
    MotionRules rules;
    const Table *start;
    size_t columns[PARTICLE_PROPERTY_COUNT]; // of `start`, or NO_COLUMN
    size_t copies;                           // particles for each of its rows
    double default_radius;
    double origin[MOVED_COUNT]; // what the particles' floats are measured from
    bool travels;               // otherwise it only grows, and its positions keep all their digits
};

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
    float left, right, bottom, top;
} FloatWalls;

// As it was when the step began.
typedef struct {
    float y[PARTICLE_BLOCK], vy[PARTICLE_BLOCK];
} VerticalState;

#define FOR_EACH_PARTICLE for (uint32_t i = 0; i < PARTICLE_BLOCK; i++)

SHARED_INLINE uint64_t motion_steps(const Motion *motion, uint64_t frame) {
    return (uint64_t)motion->rules.warm_up + frame;
}

// The property that a column shows in a frame, or MOVED_COUNT where it is as in `start`.
SHARED_INLINE int motion_property_of(const Motion *motion, uint64_t frame, size_t column) {
    const bool has_stepped = motion_steps(motion, frame) > 0;
    const bool has_moved = motion->rules.burst.given || (has_stepped && motion->travels);
    for (int property = 0; property < MOVED_COUNT; property++)
        if (column == motion->columns[property] &&
            (property == PARTICLE_RADIUS ? has_stepped && motion->rules.grow.given : has_moved))
            return property;
    return MOVED_COUNT;
}

// Puts particle `index` where it starts. `cells` are its row's, with NaN for those that it lacks.
SHARED_INLINE void particle_place(const Motion *motion, uint32_t index, const double *cells,
                                  Particles *p, Launches *launches) {
    const MotionRules *rules = &motion->rules;
    const uint32_t i = index % PARTICLE_BLOCK;
    const double radius = cells[PARTICLE_RADIUS], z = cells[PARTICLE_Z];
    const double vx = cells[PARTICLE_VX], vy = cells[PARTICLE_VY];
    p->x[i] = (float)(cells[PARTICLE_X] - motion->origin[0]);
    p->y[i] = (float)(cells[PARTICLE_Y] - motion->origin[1]);
    p->radius[i] = (float)(isnan(radius) ? motion->default_radius : radius);
    p->vx[i] = (float)((isnan(vx) ? 0 : vx) + rules->velocity[0]);
    p->vy[i] = (float)((isnan(vy) ? 0 : vy) + rules->velocity[1]);
    p->response[i] = float_clamp(1 - (float)(isnan(z) ? 0 : z), (float)rules->far_response, 1);
    if (!rules->burst.given)
        return;
    const Burst *burst = &rules->burst;
    const float angle = (float)(index % motion->copies) * (float)burst->arc / (float)motion->copies;
    const float across = (float)portable_cos((double)angle);
    const float up = (float)portable_sin((double)angle);
    launches->center_x[i] = p->x[i];
    launches->center_y[i] = p->y[i];
    launches->x[i] = p->x[i] += across * (float)burst->offset;
    launches->y[i] = p->y[i] += up * (float)burst->offset;
    launches->vx[i] = p->vx[i] += (float)((double)across * burst->speed);
    launches->vy[i] = p->vy[i] += (float)((double)up * burst->speed);
}

SHARED_INLINE FloatWalls walls_from_origin(const Motion *motion, Walls walls) {
    const double *origin = motion->origin;
    const FloatWalls box = {(float)(walls.left - origin[0]), (float)(walls.right - origin[0]),
                            (float)(walls.bottom - origin[1]), (float)(walls.top - origin[1])};
    return box;
}

SHARED_INLINE uint32_t particle_salt(uint32_t salt, uint32_t index) {
    return salt + index * 0x2C1B3C6DU;
}

SHARED_INLINE void particles_advance(Particles *__restrict p, float dt) {
    FOR_EACH_PARTICLE {
        p->x[i] += p->vx[i] * dt;
        p->y[i] += p->vy[i] * dt;
    }
}

SHARED_INLINE uint32_t gust_cell(float position, float cells_per_unit) {
    return (uint32_t)(int32_t)float_clamp(position * cells_per_unit, -0x1p30F, 0x1p30F);
}

SHARED_INLINE void particles_accelerate(const Motion *motion, Particles *__restrict p,
                                        uint32_t first, float dt, bool has_gusts) {
    const MotionRules *rules = &motion->rules;
    const float gravity_x = (float)rules->gravity[0], gravity_y = (float)rules->gravity[1];
    const float gust_x = (float)rules->gusts.strength[0], gust_y = (float)rules->gusts.strength[1];
    const float drag = (float)rules->drag, cells = has_gusts ? (float)(1 / rules->gusts.cell) : 0;
    const uint32_t salt = salt_of_seed(rules->seed);
    FOR_EACH_PARTICLE {
        float force_x = gravity_x, force_y = gravity_y;
        if (has_gusts) {
            const uint32_t hash = hash_cell(particle_salt(salt, first + i),
                                            gust_cell(p->x[i], cells), gust_cell(p->y[i], cells));
            force_x += gust_x * hash_to_signed(hash);
            force_y += gust_y * hash_to_signed(hash >> 16);
        }
        p->vx[i] += p->response[i] * (force_x - drag * p->vx[i]) * dt;
        p->vy[i] += p->response[i] * (force_y - drag * p->vy[i]) * dt;
    }
}

// A particle that is past a wall and still heading outward turns back.
SHARED_INLINE float rebound_velocity(float position, float velocity, float low, float high,
                                     float keep) {
    const bool leaves = ((position < low) & (velocity < 0)) | ((position > high) & (velocity > 0));
    return leaves ? velocity * -keep : velocity;
}

SHARED_INLINE void particles_bounce(const Motion *motion, Particles *__restrict p,
                                    VerticalState *__restrict before) {
    const Bounce *rule = &motion->rules.bounce;
    const FloatWalls box = walls_from_origin(motion, rule->walls);
    const float keep = (float)rule->keep, rim = rule->by_center ? 0 : 1;
    FOR_EACH_PARTICLE {
        const float reach = rim * p->radius[i];
        before->y[i] = p->y[i];
        before->vy[i] = p->vy[i];
        p->vx[i] = rebound_velocity(p->x[i], p->vx[i], box.left + reach, box.right - reach, keep);
        p->vy[i] = rebound_velocity(p->y[i], p->vy[i], box.bottom + reach, box.top - reach, keep);
    }
}

// Without this, a ball whose bounces have died away would sink through the floor.
SHARED_INLINE void particles_rest(const Motion *motion, Particles *__restrict p,
                                  const VerticalState *__restrict before) {
    const Bounce *rule = &motion->rules.bounce;
    const float bottom = walls_from_origin(motion, rule->walls).bottom;
    const float rest = (float)rule->rest, rim = rule->by_center ? 0 : 1;
    FOR_EACH_PARTICLE {
        const float ground = bottom + rim * p->radius[i];
        const bool lay = (before->y[i] == ground) & (before->vy[i] == 0) & (p->vy[i] < 0);
        const bool stops = (before->y[i] < ground) & (fabsf(p->vy[i] - before->vy[i]) < rest) &
                           (fabsf(p->y[i] - before->y[i]) < rest);
        p->y[i] = (lay | stops) ? ground : p->y[i];
        p->vy[i] = (lay | stops) ? 0 : p->vy[i];
    }
}

SHARED_INLINE void particles_reenter(const Motion *motion, Particles *__restrict p, uint32_t first,
                                     uint64_t step) {
    const FloatWalls box = walls_from_origin(motion, motion->rules.reentry.walls);
    const float middle = 0.5F * (box.left + box.right), half = 0.5F * (box.right - box.left);
    const float spread = (float)motion->rules.reentry.spread;
    const uint32_t salt = hash_word(salt_of_seed(motion->rules.seed) + (uint32_t)step);
    FOR_EACH_PARTICLE {
        const float radius = p->radius[i];
        const uint32_t gone =
            0U - (uint32_t)((p->x[i] + radius < box.left) | (p->x[i] - radius > box.right) |
                            (p->y[i] + radius < box.bottom));
        const uint32_t hash = hash_word(particle_salt(salt, first + i));
        p->x[i] = choose_float(gone, middle + half * hash_to_signed(hash), p->x[i]);
        p->y[i] = choose_float(gone, box.top + radius, p->y[i]);
        p->vx[i] = choose_float(gone, spread * hash_to_signed(hash >> 16), p->vx[i]);
        p->vy[i] = choose_float(gone, 0, p->vy[i]);
    }
}

SHARED_INLINE void particles_relaunch(Particles *__restrict p, const Launches *__restrict launches,
                                      float reach) {
    FOR_EACH_PARTICLE {
        const float dx = p->x[i] - launches->center_x[i], dy = p->y[i] - launches->center_y[i];
        const uint32_t spent = 0U - (uint32_t)(sqrtf(dx * dx + dy * dy) > reach);
        p->x[i] = choose_float(spent, launches->x[i], p->x[i]);
        p->y[i] = choose_float(spent, launches->y[i], p->y[i]);
        p->vx[i] = choose_float(spent, launches->vx[i], p->vx[i]);
        p->vy[i] = choose_float(spent, launches->vy[i], p->vy[i]);
    }
}

SHARED_INLINE void particles_grow(const MotionRules *rules, Particles *__restrict p) {
    const float gain = (float)(rules->grow.rate / rules->fps);
    const float limit = (float)rules->grow.limit, restart = (float)rules->grow.restart;
    FOR_EACH_PARTICLE {
        const float grown = p->radius[i] + gain;
        p->radius[i] = p->radius[i] > limit ? restart : MAX_OF(grown, 0);
    }
}

// Takes steps [from, to) with the block whose first particle is number `first`.
SHARED_INLINE void particles_step(const Motion *__restrict motion, Particles *__restrict p,
                                  const Launches *__restrict launches, uint32_t first,
                                  uint64_t from, uint64_t to) {
    const MotionRules *rules = &motion->rules;
    const float dt = (float)(1 / rules->fps);
    const bool bounces = rules->bounce.given;
    VerticalState before;
    for (uint64_t step = from; step < to; step++) {
        if (bounces)
            particles_bounce(motion, p, &before);
        if (rules->gusts.given) {
            particles_advance(p, dt);
            particles_accelerate(motion, p, first, dt, true);
        } else {
            particles_accelerate(motion, p, first, dt, false);
            particles_advance(p, dt);
        }
        if (bounces)
            particles_rest(motion, p, &before);
        if (rules->reentry.given)
            particles_reenter(motion, p, first, step);
        if (rules->burst.given)
            particles_relaunch(p, launches, (float)rules->burst.reach);
        if (rules->grow.given)
            particles_grow(rules, p);
    }
}

END_C_API

#include "scenes/motion/step.h"

#include "kernels/core/canvas.h"
#include "kernels/core/portable_math.h"

#define FOR_EACH_PARTICLE for (uint32_t i = 0; i < PARTICLE_BLOCK; i++)

typedef struct {
    float left, right, bottom, top;
} Box;

// Vertical motion as it was when the step began.
typedef struct {
    float y[PARTICLE_BLOCK], vy[PARTICLE_BLOCK];
} Before;

SHARED_INLINE Box box_of(const StepJob *job, Walls walls) {
    return (Box){(float)(walls.left - job->origin[0]), (float)(walls.right - job->origin[0]),
                 (float)(walls.bottom - job->origin[1]), (float)(walls.top - job->origin[1])};
}

SHARED_INLINE uint32_t particle_salt(const StepJob *job, uint32_t salt, uint32_t i) {
    return salt + (job->first_index + i) * 0x2C1B3C6DU;
}

SHARED_INLINE void advance(Particles *restrict p, float dt) {
    FOR_EACH_PARTICLE {
        p->x[i] += p->vx[i] * dt;
        p->y[i] += p->vy[i] * dt;
    }
}

SHARED_INLINE uint32_t cell_of(float position, float cells_per_unit) {
    return (uint32_t)(int32_t)float_clamp(position * cells_per_unit, -0x1p30F, 0x1p30F);
}

SHARED_INLINE void push(const StepJob *job, Particles *restrict p, float dt, bool has_gusts) {
    const MotionRules *rules = job->rules;
    const float gravity_x = (float)rules->gravity[0], gravity_y = (float)rules->gravity[1];
    const float gust_x = (float)rules->gusts.strength[0], gust_y = (float)rules->gusts.strength[1];
    const float drag = (float)rules->drag, cells = has_gusts ? (float)(1 / rules->gusts.cell) : 0;
    const uint32_t salt = salt_of_seed(rules->seed);
    FOR_EACH_PARTICLE {
        float force_x = gravity_x, force_y = gravity_y;
        if (has_gusts) {
            const uint32_t hash = hash_cell(particle_salt(job, salt, i), cell_of(p->x[i], cells),
                                            cell_of(p->y[i], cells));
            force_x += gust_x * hash_to_signed(hash);
            force_y += gust_y * hash_to_signed(hash >> 16);
        }
        p->vx[i] += p->response[i] * (force_x - drag * p->vx[i]) * dt;
        p->vy[i] += p->response[i] * (force_y - drag * p->vy[i]) * dt;
    }
}

// A particle that is past a wall and still heading outward turns back.
SHARED_INLINE float rebound(float position, float velocity, float low, float high, float keep) {
    const bool leaves = ((position < low) & (velocity < 0)) | ((position > high) & (velocity > 0));
    return leaves ? velocity * -keep : velocity;
}

SHARED_INLINE void bounce(const StepJob *job, Particles *restrict p, Before *restrict before) {
    const Bounce *rule = &job->rules->bounce;
    const Box box = box_of(job, rule->walls);
    const float keep = (float)rule->keep, rim = rule->by_center ? 0 : 1;
    FOR_EACH_PARTICLE {
        const float reach = rim * p->radius[i];
        before->y[i] = p->y[i];
        before->vy[i] = p->vy[i];
        p->vx[i] = rebound(p->x[i], p->vx[i], box.left + reach, box.right - reach, keep);
        p->vy[i] = rebound(p->y[i], p->vy[i], box.bottom + reach, box.top - reach, keep);
    }
}

// Without this, a ball whose bounces have died away would sink through the floor.
SHARED_INLINE void settle(const StepJob *job, Particles *restrict p,
                          const Before *restrict before) {
    const Bounce *rule = &job->rules->bounce;
    const float bottom = box_of(job, rule->walls).bottom;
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

// `first` where `mask` is all ones, and `second` where it is 0. A plain choice between a new value
// and the old one becomes a branch around the store, which only AVX-512 could vectorise.
SHARED_INLINE float pick(uint32_t mask, float first, float second) {
    uint32_t a, b;
    memcpy(&a, &first, sizeof a);
    memcpy(&b, &second, sizeof b);
    a = (a & mask) | (b & ~mask);
    memcpy(&first, &a, sizeof a);
    return first;
}

SHARED_INLINE void reenter(const StepJob *job, Particles *restrict p, uint64_t step) {
    const Box box = box_of(job, job->rules->reentry.walls);
    const float middle = 0.5F * (box.left + box.right), half = 0.5F * (box.right - box.left);
    const float spread = (float)job->rules->reentry.spread;
    const uint32_t salt = hash_word(salt_of_seed(job->rules->seed) + (uint32_t)step);
    FOR_EACH_PARTICLE {
        const float radius = p->radius[i];
        const uint32_t gone =
            -(uint32_t)((p->x[i] + radius < box.left) | (p->x[i] - radius > box.right) |
                        (p->y[i] + radius < box.bottom));
        const uint32_t hash = hash_word(particle_salt(job, salt, i));
        p->x[i] = pick(gone, middle + half * hash_to_signed(hash), p->x[i]);
        p->y[i] = pick(gone, box.top + radius, p->y[i]);
        p->vx[i] = pick(gone, spread * hash_to_signed(hash >> 16), p->vx[i]);
        p->vy[i] = pick(gone, 0, p->vy[i]);
    }
}

SHARED_INLINE void relaunch(Particles *restrict p, const Launches *restrict launches, float reach) {
    FOR_EACH_PARTICLE {
        const float dx = p->x[i] - launches->center_x[i], dy = p->y[i] - launches->center_y[i];
        const uint32_t spent = -(uint32_t)(sqrtf(dx * dx + dy * dy) > reach);
        p->x[i] = pick(spent, launches->x[i], p->x[i]);
        p->y[i] = pick(spent, launches->y[i], p->y[i]);
        p->vx[i] = pick(spent, launches->vx[i], p->vx[i]);
        p->vy[i] = pick(spent, launches->vy[i], p->vy[i]);
    }
}

SHARED_INLINE void grow(const MotionRules *rules, Particles *restrict p) {
    const float gain = (float)(rules->grow.rate / rules->fps);
    const float limit = (float)rules->grow.limit, restart = (float)rules->grow.restart;
    FOR_EACH_PARTICLE {
        const float grown = p->radius[i] + gain;
        p->radius[i] = p->radius[i] > limit ? restart : MAX_OF(grown, 0);
    }
}

SHARED_INLINE void take_steps(const StepJob *shared_job) {
    const StepJob job = *shared_job; // a copy, which stores to the particles cannot change
    const MotionRules *rules = job.rules;
    const float dt = (float)(1 / rules->fps);
    const bool bounces = rules->bounce.given;
    Before before;
    for (uint64_t step = job.from; step < job.to; step++) {
        if (bounces)
            bounce(&job, job.particles, &before);
        if (rules->gusts.given) {
            advance(job.particles, dt);
            push(&job, job.particles, dt, true);
        } else {
            push(&job, job.particles, dt, false);
            advance(job.particles, dt);
        }
        if (bounces)
            settle(&job, job.particles, &before);
        if (rules->reentry.given)
            reenter(&job, job.particles, step);
        if (rules->burst.given)
            relaunch(job.particles, job.launches, (float)rules->burst.reach);
        if (rules->grow.given)
            grow(rules, job.particles);
    }
}

VECTOR_VARIANTS(TAKE_STEPS, take_steps);

void particles_step(StepJob *job, Vectors vectors) {
    TAKE_STEPS[vectors](job);
}

// Finds each sample's nearest sphere in a strip, and then lights those that the slab has changed.
//
// The result does not depend on the order of drawing. The time does, so spheres are drawn roughly
// from near to far, and most are then behind every cell that they touch. Where a strip has more
// than can be sorted at once, those near the front of their own cell go first.
#include <string.h>

#include "kernels/core/vectors.h"
#include "kernels/cpu/spheres/stages.h"

enum { BATCH_ENTRIES = 16384, DEPTH_BUCKETS = 256, SHADED_AT_ONCE = 256, FETCHED_AHEAD = 8 };
enum { STRIP_CELL_ROWS = SPHERE_STRIP_ROWS / DEPTH_CELL_ROWS };
_Static_assert(STRIP_CELL_ROWS <= 8, "a column of cells must fit in a byte");

// In typical radii. A cell hides nothing until it has no gap left.
#define FRONT_DEPTH_RADII 12

typedef enum { STRIP_FIND_FRONTS, STRIP_FRONT, STRIP_REST, STRIP_ALL } StripPass;

typedef struct {
    const SphereJob *job;
    size_t strip, count;
    StripEntry entries[BATCH_ENTRIES];
    uint16_t order[BATCH_ENTRIES];
    // For each column of cells, a bit for each row that was drawn in.
    uint8_t changed[MOST_SPHERE_WINDOW_SIDE / DEPTH_CELL_COLUMNS];
    // Of the spheres whose boxes start in each cell.
    float fronts[MOST_SPHERE_WINDOW_SIDE / DEPTH_CELL_COLUMNS][STRIP_CELL_ROWS];
} StripBatch;

// Samples that wait to be lit.
typedef struct {
    const SphereJob *job;
    size_t count;
    size_t places[SHADED_AT_ONCE];
    float x[SHADED_AT_ONCE], y[SHADED_AT_ONCE];
    float discs[4][SHADED_AT_ONCE], colors[3][SHADED_AT_ONCE]; // apart, for vector code
    uint32_t normals[SHADED_AT_ONCE], lits[SHADED_AT_ONCE];
} UnlitSamples;

void spheres_clear_strip(void *context, size_t strip, unsigned worker) {
    (void)worker;
    const SphereJob *job = context;
    const size_t count = SPHERE_STRIP_ROWS * job->stride;
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
        const size_t first = sample_index(job, sample, 0, (int32_t)strip * SPHERE_STRIP_ROWS);
        float *depths = job->depths + first;
        for (size_t column = 0; column < job->stride; column++)
            depths[column] = INFINITY;
        for (size_t row = 1; row < SPHERE_STRIP_ROWS; row++)
            memcpy(depths + row * job->stride, depths, job->stride * sizeof *depths);
        memset(job->words + first, 0, count * sizeof *job->words);
        memset(job->lits + first, 0, count * sizeof *job->lits);
    }
    float *cells = cell_depth(job, 0, (int32_t)strip * STRIP_CELL_ROWS);
    for (size_t i = 0; i < count / (DEPTH_CELL_COLUMNS * DEPTH_CELL_ROWS); i++)
        cells[i] = INFINITY;
    if (job->translucent)
        memset(job->translucent + 4 * strip * count, 0, 4 * count * sizeof(float));
}

SHARED_INLINE void draw_cell_row(const SphereView *view, Sphere sphere, uint32_t word,
                                 float first_x, float y, float *restrict depths,
                                 uint32_t *restrict words, bool has_perspective) {
    for (int i = 0; i < DEPTH_CELL_COLUMNS; i++) {
        const RayHit hit = sphere_hit(view, sphere, first_x + (float)i, y, has_perspective);
        const bool wins =
            hit.is_hit & ((hit.depth < depths[i]) | ((hit.depth == depths[i]) & (word < words[i])));
        const uint32_t mask = 0U - (uint32_t)wins;
        depths[i] = choose_float(mask, hit.depth, depths[i]);
        words[i] = (word & mask) | (words[i] & ~mask);
    }
}

SHARED_INLINE float farthest_in_cell(const SphereJob *job, int32_t left, int32_t top) {
    float farthest[DEPTH_CELL_COLUMNS];
    for (int i = 0; i < DEPTH_CELL_COLUMNS; i++)
        farthest[i] = -INFINITY;
    UNROLL(16)
    for (int line = 0; line < PIXEL_SAMPLES * DEPTH_CELL_ROWS; line++) {
        const float *depths = job->depths + sample_index(job, line / DEPTH_CELL_ROWS, left,
                                                         top + line % DEPTH_CELL_ROWS);
        for (int i = 0; i < DEPTH_CELL_COLUMNS; i++)
            farthest[i] = MAX_OF(farthest[i], depths[i]);
    }
    float result = farthest[0];
    for (int i = 1; i < DEPTH_CELL_COLUMNS; i++)
        result = MAX_OF(result, farthest[i]);
    return result;
}

SHARED_INLINE void draw_entry(StripBatch *batch, StripEntry entry, bool has_perspective) {
    const SphereJob *job = batch->job;
    const Canvas *canvas = &job->frame->canvas;
    for (int32_t top = entry.top & -DEPTH_CELL_ROWS; top < entry.bottom; top += DEPTH_CELL_ROWS)
        for (int32_t left = entry.left & -DEPTH_CELL_COLUMNS; left < entry.right;
             left += DEPTH_CELL_COLUMNS) {
            float *farthest = cell_depth(job, left / DEPTH_CELL_COLUMNS, top / DEPTH_CELL_ROWS);
            if (entry.front > *farthest)
                continue;
            const SphereView view = *job->frame->spheres;
            const Sphere sphere = slab_sphere(job, entry.index);
            for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
                const float x = sample_x(canvas, job->widened.left + left, sample);
                const float y = sample_y(canvas, job->widened.top, sample);
                for (int32_t row = MAX_OF(top, entry.top);
                     row < MIN_OF(top + DEPTH_CELL_ROWS, entry.bottom); row++) {
                    const size_t at = sample_index(job, sample, left, row);
                    draw_cell_row(&view, sphere, word_of_sphere(entry.index), x, y - (float)row,
                                  job->depths + at, job->words + at, has_perspective);
                }
            }
            *farthest = farthest_in_cell(job, left, top);
            batch->changed[left / DEPTH_CELL_COLUMNS] |=
                (uint8_t)(1U << top / DEPTH_CELL_ROWS % STRIP_CELL_ROWS);
        }
}

SHARED_INLINE void draw_ordered(StripBatch *batch) {
    const bool has_perspective = batch->job->frame->spheres->spread != 0;
    for (size_t i = 0; i < batch->count; i++) {
        const uint32_t soon =
            batch->entries[batch->order[MIN_OF(i + FETCHED_AHEAD, batch->count - 1)]].index;
        __builtin_prefetch(&batch->job->chunks[soon / CHUNK_SPHERES].discs[soon % CHUNK_SPHERES]);
        __builtin_prefetch(&batch->job->chunks[soon / CHUNK_SPHERES].colors[soon % CHUNK_SPHERES]);
        if (has_perspective)
            draw_entry(batch, batch->entries[batch->order[i]], true);
        else
            draw_entry(batch, batch->entries[batch->order[i]], false);
    }
}
VECTOR_VARIANTS(DRAW_ORDERED, draw_ordered);

static void draw_batch(StripBatch *batch) {
    float nearest = INFINITY, farthest = -INFINITY;
    for (size_t i = 0; i < batch->count; i++) {
        nearest = MIN_OF(nearest, batch->entries[i].front);
        farthest = MAX_OF(farthest, batch->entries[i].front);
    }
    const float scale = (DEPTH_BUCKETS - 1) / (farthest - nearest + 1);
    uint8_t buckets[BATCH_ENTRIES];
    unsigned starts[DEPTH_BUCKETS + 1] = {0};
    for (size_t i = 0; i < batch->count; i++) {
        buckets[i] = (uint8_t)((batch->entries[i].front - nearest) * scale);
        starts[buckets[i] + 1]++;
    }
    for (size_t bucket = 1; bucket < DEPTH_BUCKETS; bucket++)
        starts[bucket] += starts[bucket - 1];
    for (size_t i = 0; i < batch->count; i++)
        batch->order[starts[buckets[i]]++] = (uint16_t)i;
    DRAW_ORDERED[vectors_widest()](batch);
    batch->count = 0;
}

// Judges by the corner cells and without branches, so it knows only of small spheres.
SHARED_INLINE bool is_surely_hidden(const SphereJob *job, StripEntry entry) {
    const unsigned left = (unsigned)entry.left / DEPTH_CELL_COLUMNS,
                   right = (unsigned)(entry.right - 1) / DEPTH_CELL_COLUMNS;
    const unsigned top = (unsigned)entry.top / DEPTH_CELL_ROWS,
                   bottom = (unsigned)(entry.bottom - 1) / DEPTH_CELL_ROWS;
    const unsigned rows[] = {top, (top + bottom) / 2, bottom};
    bool is_hidden = (right - left < 2) & (bottom - top < COUNT_OF(rows));
    UNROLL(3)
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const float *cells = cell_depth(job, 0, (int32_t)rows[i]);
        is_hidden &= entry.front > MAX_OF(cells[left], cells[right]);
    }
    return is_hidden;
}

SHARED_INLINE void pass_over_list(StripBatch *batch, const SphereChunk *chunk, size_t list,
                                  StripPass pass) {
    const float depth = FRONT_DEPTH_RADII * batch->job->frame->spheres->typical_radius;
    for (size_t i = chunk->starts[list]; i < chunk->starts[list + 1]; i++) {
        StripEntry entry = chunk->entries[i];
        if (!entry_cut_to_strip(&entry, batch->strip))
            continue;
        float *front = &batch->fronts[(unsigned)entry.left / DEPTH_CELL_COLUMNS]
                                     [(unsigned)entry.top / DEPTH_CELL_ROWS % STRIP_CELL_ROWS];
        if (pass == STRIP_FIND_FRONTS) {
            *front = MIN_OF(*front, entry.front);
            continue;
        }
        batch->entries[batch->count] = entry;
        batch->count +=
            (pass == STRIP_ALL || (entry.front <= *front + depth) == (pass == STRIP_FRONT)) &
            (pass != STRIP_REST || !is_surely_hidden(batch->job, entry));
        if (batch->count == BATCH_ENTRIES)
            draw_batch(batch);
    }
}

// Pass `pass` as a constant.
SHARED_INLINE void pass_over_strip(StripBatch *batch, StripPass pass) {
    const SphereJob *job = batch->job;
    for (size_t chunk = DIVIDE_UP(job->slab.count, CHUNK_SPHERES); chunk-- > 0;) {
        pass_over_list(batch, &job->chunks[chunk], batch->strip, pass);
        pass_over_list(batch, &job->chunks[chunk], SHARED_LIST, pass);
    }
    draw_batch(batch);
}

static bool strip_is_crowded(const SphereJob *job, size_t strip) {
    size_t count = 0;
    for (size_t chunk = 0; chunk < DIVIDE_UP(job->slab.count, CHUNK_SPHERES); chunk++)
        count += (size_t)(job->chunks[chunk].starts[strip + 1] - job->chunks[chunk].starts[strip]);
    return count > BATCH_ENTRIES / 2;
}

SHARED_INLINE void light_samples_as(UnlitSamples *restrict unlit, bool is_plain) {
    const Canvas canvas = unlit->job->frame->canvas;
    const SphereView view = *unlit->job->frame->spheres;
    const Stroke stroke = unlit->job->slab.stroke;
    for (size_t i = 0; i < SHADED_AT_ONCE; i++) {
        const Disc disc = {unlit->discs[0][i], unlit->discs[1][i], unlit->discs[2][i],
                           unlit->discs[3][i]};
        const Color color = {unlit->colors[0][i], unlit->colors[1][i], unlit->colors[2][i], 1};
        const Sphere sphere = sphere_of_disc(&canvas, &view, disc);
        const RayHit hit = sphere_hit(&view, sphere, unlit->x[i], unlit->y[i], !is_plain);
        const PackedSurface surface = hit_pack(hit, sphere, color, stroke, !is_plain);
        unlit->normals[i] = surface.normal;
        unlit->lits[i] = surface.lit;
    }
}

SHARED_INLINE void light_samples(UnlitSamples *unlit) {
    const SphereJob *job = unlit->job;
    if (job->frame->spheres->spread == 0 && job->slab.stroke.width == 0)
        light_samples_as(unlit, true);
    else
        light_samples_as(unlit, false);
    for (size_t i = 0; i < unlit->count; i++) {
        job->words[unlit->places[i]] = unlit->normals[i];
        job->lits[unlit->places[i]] = unlit->lits[i];
    }
    unlit->count = 0;
}
VECTOR_VARIANTS(LIGHT_SAMPLES, light_samples);

static void light_cell(UnlitSamples *unlit, int32_t left, int32_t top) {
    const SphereJob *job = unlit->job;
    const Canvas *canvas = &job->frame->canvas;
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
        const float x = sample_x(canvas, job->widened.left + left, sample);
        for (int32_t row = top; row < top + DEPTH_CELL_ROWS; row++) {
            const float y = sample_y(canvas, job->widened.top + row, sample);
            const size_t first = sample_index(job, sample, left, row);
            unsigned waiting = 0;
            for (unsigned i = 0; i < DEPTH_CELL_COLUMNS; i++)
                waiting |= (unsigned)(job->words[first + i] >= WORD_IS_SPHERE) << i;
            for (; waiting != 0; waiting &= waiting - 1) {
                const size_t i = (size_t)__builtin_ctz(waiting), next = unlit->count++;
                const uint32_t index = sphere_of_word(job->words[first + i]);
                unlit->places[next] = first + i;
                unlit->x[next] = x + (float)i;
                unlit->y[next] = y;
                const Disc disc = job->chunks[index / CHUNK_SPHERES].discs[index % CHUNK_SPHERES];
                const Color color = slab_color(job, index);
                unlit->discs[0][next] = disc.x;
                unlit->discs[1][next] = disc.y;
                unlit->discs[2][next] = disc.radius;
                unlit->discs[3][next] = disc.radius_rest;
                unlit->colors[0][next] = color.red;
                unlit->colors[1][next] = color.green;
                unlit->colors[2][next] = color.blue;
            }
            if (unlit->count + DEPTH_CELL_COLUMNS > SHADED_AT_ONCE)
                LIGHT_SAMPLES[vectors_widest()](unlit);
        }
    }
}

void spheres_draw_strip(void *context, size_t strip, unsigned worker) {
    (void)worker;
    const SphereJob *job = context;
    StripBatch batch;
    batch.job = job;
    batch.strip = strip;
    batch.count = 0;
    memset(batch.changed, 0, sizeof batch.changed);
    if (strip_is_crowded(job, strip)) {
        for (size_t column = 0; column < COUNT_OF(batch.fronts); column++)
            for (size_t row = 0; row < STRIP_CELL_ROWS; row++)
                batch.fronts[column][row] = INFINITY;
        pass_over_strip(&batch, STRIP_FIND_FRONTS);
        pass_over_strip(&batch, STRIP_FRONT);
        pass_over_strip(&batch, STRIP_REST);
    } else {
        pass_over_strip(&batch, STRIP_ALL);
    }

    UnlitSamples unlit = {.job = job};
    for (int32_t cell = 0; cell < (int32_t)COUNT_OF(batch.changed); cell++)
        for (unsigned rows = batch.changed[cell]; rows != 0; rows &= rows - 1)
            light_cell(&unlit, cell * DEPTH_CELL_COLUMNS,
                       (int32_t)strip * SPHERE_STRIP_ROWS + __builtin_ctz(rows) * DEPTH_CELL_ROWS);
    LIGHT_SAMPLES[vectors_widest()](&unlit);
}

// Reads a chunk of spheres, and lists them by the strips that they touch.
#include <string.h>

#include "kernels/core/vectors.h"
#include "kernels/cpu/spheres/stages.h"

typedef struct {
    const SphereJob *job;
    const SphereChunk *chunk;
    size_t groups;
    int32_t left[CHUNK_SPHERES], top[CHUNK_SPHERES], right[CHUNK_SPHERES], bottom[CHUNK_SPHERES];
} ChunkBoxes;

SHARED_INLINE void find_boxes_as(ChunkBoxes *restrict boxes, const Disc *restrict discs,
                                 bool has_perspective) {
    const Canvas canvas = boxes->job->frame->canvas;
    const SphereView view = *boxes->job->frame->spheres;
    const PixelBox window = boxes->job->widened;
    const size_t count = boxes->groups * GROUP_ROWS;
    for (size_t i = 0; i < count; i++) {
        const PixelBox box = sphere_box(&canvas, &view, sphere_of_disc(&canvas, &view, discs[i]),
                                        window, has_perspective);
        boxes->left[i] = box.left - window.left;
        boxes->top[i] = box.top - window.top;
        boxes->right[i] = box.right - window.left;
        boxes->bottom[i] = box.bottom - window.top;
    }
}

SHARED_INLINE void find_sphere_boxes(ChunkBoxes *boxes) {
    if (boxes->job->frame->spheres->spread != 0)
        find_boxes_as(boxes, boxes->chunk->discs, true);
    else
        find_boxes_as(boxes, boxes->chunk->discs, false);
}
VECTOR_VARIANTS(FIND_SPHERE_BOXES, find_sphere_boxes);

void spheres_bin_chunk(void *context, size_t task, unsigned worker) {
    (void)worker;
    const SphereJob *job = context;
    const SphereView *view = job->frame->spheres;
    SphereChunk *chunk = &job->chunks[task];
    const size_t first = task * CHUNK_SPHERES,
                 count = MIN_OF(job->slab.count - first, CHUNK_SPHERES);
    frame_read(job->frame, job->slab.first + first, count, chunk->discs, chunk->colors);
    memset(chunk->discs + count, 0, (ROUND_UP(count, GROUP_ROWS) - count) * sizeof(Disc));
    ChunkBoxes boxes;
    boxes.job = job;
    boxes.chunk = chunk;
    boxes.groups = DIVIDE_UP(count, GROUP_ROWS);
    FIND_SPHERE_BOXES[vectors_widest()](&boxes);

    uint16_t lists[CHUNK_SPHERES], kept[CHUNK_SPHERES], ends[SHARED_LIST + 2] = {0};
    bool has_second[CHUNK_SPHERES];
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        const float alpha = chunk->colors[i].alpha;
        if (boxes.left[i] >= boxes.right[i] || boxes.top[i] >= boxes.bottom[i] ||
            !(job->draws_opaque ? sphere_is_opaque(view, alpha)
                                : sphere_is_translucent(view, alpha)))
            continue;
        const int32_t strip = boxes.top[i] / SPHERE_STRIP_ROWS,
                      more = (boxes.bottom[i] - 1) / SPHERE_STRIP_ROWS - strip;
        const bool is_shared = more > 1 || !job->draws_opaque;
        lists[i] = (uint16_t)(is_shared ? SHARED_LIST : strip);
        has_second[i] = !is_shared && more == 1;
        ends[lists[i]]++;
        ends[lists[i] + 1] += has_second[i];
        kept[kept_count++] = (uint16_t)i;
    }
    chunk->starts[0] = 0;
    for (size_t list = 0; list <= SHARED_LIST; list++) {
        chunk->starts[list + 1] = (uint16_t)(chunk->starts[list] + ends[list]);
        ends[list] = chunk->starts[list];
    }
    for (const uint16_t *i = kept; i < kept + kept_count; i++) {
        const StripEntry entry = {
            (int16_t)boxes.left[*i],
            (int16_t)boxes.top[*i],
            (int16_t)boxes.right[*i],
            (int16_t)boxes.bottom[*i],
            sphere_front(sphere_of_disc(&job->frame->canvas, view, chunk->discs[*i])),
            (uint32_t)(first + *i)};
        chunk->entries[ends[lists[*i]]++] = entry;
        if (has_second[*i])
            chunk->entries[ends[lists[*i] + 1]++] = entry;
    }
}

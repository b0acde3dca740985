// Blends a strip's translucent spheres, from near to far, in front of the opaque ones.
#include "kernels/core/vectors.h"
#include "kernels/cpu/spheres/stages.h"

typedef struct {
    const SphereJob *job;
    StripEntry entry;
} BlendedEntry;

typedef struct {
    float depths[PIXEL_SAMPLES][DEPTH_CELL_COLUMNS];
    float sums[4][DEPTH_CELL_COLUMNS];
} CellRow;

SHARED_INLINE void blend_cell_row(const SphereJob *job, Sphere sphere, Color color, int32_t left,
                                  int32_t row, CellRow *restrict cell) {
    const Canvas canvas = job->frame->canvas;
    const SphereView view = *job->frame->spheres;
    const Stroke stroke = job->slab.stroke;
    const float closed_below = job->closed_below;
    for (int i = 0; i < DEPTH_CELL_COLUMNS; i++) {
        const float depths[] = {cell->depths[0][i], cell->depths[1][i], cell->depths[2][i],
                                cell->depths[3][i]};
        SampleSum sum = {{cell->sums[0][i], cell->sums[1][i], cell->sums[2][i]}, cell->sums[3][i]};
        const Color shown = {color.red, color.green, color.blue,
                             1 - sum.alpha >= closed_below ? color.alpha : 0};
        sum = samples_over(sum, translucent_fragment(&canvas, &view, sphere, shown, stroke,
                                                     left + i, row, depths));
        cell->sums[0][i] = sum.color.x;
        cell->sums[1][i] = sum.color.y;
        cell->sums[2][i] = sum.color.z;
        cell->sums[3][i] = sum.alpha;
    }
}

SHARED_INLINE void blend_entry(const BlendedEntry *blended) {
    const SphereJob *job = blended->job;
    const StripEntry entry = blended->entry;
    for (int32_t row = entry.top; row < entry.bottom; row++)
        for (int32_t left = entry.left & -DEPTH_CELL_COLUMNS; left < entry.right;
             left += DEPTH_CELL_COLUMNS) {
            float *sums = job->translucent + 4 * (size_t)row * job->stride + left;
            int is_open = 0;
            for (size_t i = 0; i < DEPTH_CELL_COLUMNS; i++)
                is_open |= 1 - sums[3 * job->stride + i] >= job->closed_below;
            if (!is_open ||
                entry.front > *cell_depth(job, left / DEPTH_CELL_COLUMNS, row / DEPTH_CELL_ROWS))
                continue;
            CellRow cell;
            for (int i = 0; i < 4; i++) {
                memcpy(cell.depths[i], job->depths + sample_index(job, i, left, row),
                       sizeof cell.depths[i]);
                memcpy(cell.sums[i], sums + (size_t)i * job->stride, sizeof cell.sums[i]);
            }
            blend_cell_row(job, slab_sphere(job, entry.index), slab_color(job, entry.index),
                           job->widened.left + left, job->widened.top + row, &cell);
            for (size_t i = 0; i < 4; i++)
                memcpy(sums + i * job->stride, cell.sums[i], sizeof cell.sums[i]);
        }
}
VECTOR_VARIANTS(BLEND_ENTRY, blend_entry);

void spheres_blend_strip(void *context, size_t strip, unsigned worker) {
    (void)worker;
    const SphereJob *job = context;
    for (size_t index = DIVIDE_UP(job->slab.count, CHUNK_SPHERES); index-- > 0;) {
        const SphereChunk *chunk = &job->chunks[index];
        for (size_t i = chunk->starts[SHARED_LIST + 1]; i-- > 0;) {
            BlendedEntry blended = {job, chunk->entries[i]};
            if (entry_cut_to_strip(&blended.entry, strip))
                BLEND_ENTRY[vectors_widest()](&blended);
        }
    }
}

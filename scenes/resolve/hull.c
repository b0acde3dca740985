#include "scenes/resolve/hull.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/core/vectors.h"

enum { TASK_ROWS = 64 * BLOCK_ROWS, FACES = 2 * HULL_DIRECTIONS };

#define FARTHEST_EXTENT 1e300

Hull hull_start(const Camera *camera) {
    static const double NORMALS[HULL_FIXED_DIRECTIONS][3] = {
        {1, 0, 0}, {0, 1, 0},  {0, 0, 1}, {1, 1, 0},  {1, -1, 0}, {1, 0, 1},  {1, 0, -1},
        {0, 1, 1}, {0, 1, -1}, {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};
    Hull hull = {.is_started = true};
    for (size_t i = 0; i < HULL_DIRECTIONS; i++) {
        const double *normal =
            i < HULL_FIXED_DIRECTIONS ? NORMALS[i] : camera->axes[i - HULL_FIXED_DIRECTIONS];
        const double length = sqrt(length_along(normal, normal[0], normal[1], normal[2]));
        for (int axis = 0; axis < 3; axis++)
            hull.directions[i][axis] = normal[axis] / length;
        hull.extents[i] = interval_empty();
    }
    return hull;
}

static double box_corner(const Interval box[3], int corner, int axis) {
    return corner >> axis & 1 ? box[axis].high : box[axis].low;
}

void hull_add_cell(Hull *hull, const double origin[3], const double edges[3][3], double radius) {
    for (size_t i = 0; i < HULL_DIRECTIONS; i++) {
        const double *direction = hull->directions[i];
        const double start = length_along(direction, origin[0], origin[1], origin[2]);
        Interval extent = {start - radius, start + radius};
        for (int edge = 0; edge < 3; edge++) {
            const double length =
                length_along(direction, edges[edge][0], edges[edge][1], edges[edge][2]);
            *(length < 0 ? &extent.low : &extent.high) += length;
        }
        interval_include(&hull->extents[i], extent);
    }
}

typedef struct {
    const Table *table;
    Channels channels;
    double radius;
    Hull *hulls; // one for each worker; in a task's own copy, its worker's
    uint64_t first;
} HullJob;

// In data units, or NaN for a row that cannot be drawn.
SHARED_INLINE void find_radii(const HullJob *job, RowBlock *block, size_t count) {
    const Channels *channels = &job->channels;
    const bool has_own = channels_have(channels, CHANNEL_RADIUS) && !channels->sizes_by_area;
    const double missing = channels->has_optional_cells ? job->radius : (double)NAN;
    double *radii = block->values[CHANNEL_RADIUS];
    for (size_t i = 0; !has_own && i < count; i++)
        radii[i] = job->radius;
    for (size_t i = 0; has_own && i < count; i++)
        radii[i] = isnan(radii[i]) ? missing : radii[i] * channels->radius_factor;
    for (size_t i = 0; i < count; i++) {
        const double size = fabs(block->values[CHANNEL_X][i]) + fabs(block->values[CHANNEL_Y][i]) +
                            fabs(block->values[CHANNEL_Z][i]) + radii[i];
        radii[i] = ((radii[i] >= 0) & (size <= DBL_MAX)) ? radii[i] : (double)NAN;
    }
}

SHARED_INLINE void add_task_rows(const HullJob *job) {
    _Alignas(64) RowBlock block;
    _Alignas(64) double places[BLOCK_ROWS];
    Hull hull = *job->hulls;
    const uint64_t end = MIN_OF(job->first + TASK_ROWS, job->table->rows);
    for (uint64_t first = job->first; first < end; first += BLOCK_ROWS) {
        block_read(&block, &job->channels, job->table, NULL, first,
                   (size_t)MIN_OF(end - first, BLOCK_ROWS));
        const size_t count = block_rows(&block);
        block_fill_z(&job->channels, &block, count);
        find_radii(job, &block, count);
        for (size_t direction = 0; direction < HULL_DIRECTIONS; direction++) {
            for (size_t i = 0; i < count; i++)
                places[i] = length_along(hull.directions[direction], block.values[CHANNEL_X][i],
                                         block.values[CHANNEL_Y][i], block.values[CHANNEL_Z][i]);
            include_discs(&hull.extents[direction], places, block.values[CHANNEL_RADIUS], 1, count);
        }
    }
    *job->hulls = hull;
}
VECTOR_VARIANTS(ADD_TASK_ROWS, add_task_rows);

static void add_task(void *context, size_t task, unsigned worker) {
    HullJob job = *(const HullJob *)context;
    job.hulls += worker;
    job.first = (uint64_t)task * TASK_ROWS;
    ADD_TASK_ROWS[vectors_widest()](&job);
}

bool hull_add_rows(Hull *hull, const Table *table, const Channels *channels, double radius,
                   Pool *pool, Error *error) {
    HullJob job = {table, *channels, radius,
                   .hulls = memory_zeroed(pool_size(pool), sizeof(Hull), error)};
    if (!job.hulls)
        return false;
    for (Channel channel = CHANNEL_RADIUS + 1; channel < CHANNEL_COUNT; channel++)
        job.channels.columns[channel] = NO_COLUMN;
    for (unsigned worker = 0; worker < pool_size(pool); worker++)
        job.hulls[worker] = *hull;
    pool_run(pool, DIVIDE_UP(table->rows, TASK_ROWS), add_task, &job);
    for (unsigned worker = 0; worker < pool_size(pool); worker++)
        for (size_t i = 0; i < HULL_DIRECTIONS; i++)
            interval_include(&hull->extents[i], job.hulls[worker].extents[i]);
    free(job.hulls);
    return true;
}

// The point that lies on three faces. False where two are nearly parallel.
static bool faces_meet(const Hull *hull, const size_t faces[3], double point[3]) {
    double volume = 0;
    memset(point, 0, 3 * sizeof *point);
    for (int i = 0; i < 3; i++) {
        const double *a = hull->directions[faces[(i + 1) % 3] / 2];
        const double *b = hull->directions[faces[(i + 2) % 3] / 2];
        const double cross[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                                 a[0] * b[1] - a[1] * b[0]};
        const Interval extent = hull->extents[faces[i] / 2];
        volume = length_along(hull->directions[faces[i] / 2], cross[0], cross[1], cross[2]);
        for (int axis = 0; axis < 3; axis++)
            point[axis] += (faces[i] % 2 ? extent.high : extent.low) * cross[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        point[axis] /= volume;
    return fabs(volume) > 1e-6;
}

static bool is_new_corner(const Hull *hull, const HullCorners *corners, const double point[3],
                          double slack) {
    for (size_t i = 0; i < HULL_DIRECTIONS; i++) {
        const double place = length_along(hull->directions[i], point[0], point[1], point[2]);
        if (!(place >= hull->extents[i].low - slack && place <= hull->extents[i].high + slack))
            return false;
    }
    for (size_t i = 0; i < corners->count; i++) {
        const double *known = corners->points[i];
        if (fabs(point[0] - known[0]) + fabs(point[1] - known[1]) + fabs(point[2] - known[2]) <=
            slack)
            return false;
    }
    return true;
}

// False where rounding has made too many, or none.
static bool intersect_faces(const Hull *hull, double slack, HullCorners *corners) {
    for (size_t a = 0; a < FACES; a++)
        for (size_t b = 0; b < a; b++)
            for (size_t c = 0; c < b; c++) {
                double point[3];
                if (!faces_meet(hull, (size_t[]){a, b, c}, point) ||
                    !is_new_corner(hull, corners, point, slack))
                    continue;
                if (corners->count == MOST_HULL_CORNERS)
                    return false;
                memcpy(corners->points[corners->count++], point, sizeof point);
            }
    return corners->count > 0;
}

void hull_find_corners(const Hull *hull, HullCorners *corners) {
    corners->count = 0;
    if (!hull->is_started || interval_is_empty(hull->extents[0]))
        return;
    double slack = 0, size = 0;
    for (int axis = 0; axis < 3; axis++) {
        const Interval extent = hull->extents[axis];
        slack += 0x1p-30 * (extent.high - extent.low);
        size += fabs(extent.low) + fabs(extent.high);
    }
    if (size < FARTHEST_EXTENT && intersect_faces(hull, slack + 0x1p-46 * size, corners))
        return;
    corners->count = 8;
    for (int corner = 0; corner < 8; corner++)
        for (int axis = 0; axis < 3; axis++)
            corners->points[corner][axis] = fmin(
                fmax(box_corner(hull->extents, corner, axis), -FARTHEST_EXTENT), FARTHEST_EXTENT);
}

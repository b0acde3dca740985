// Finds each sample's nearest sphere by an atomic minimum, which needs no order.
#include <cooperative_groups.h>

#include "kernels/cuda/spheres/stages.cuh"

namespace {

enum class SlabPart { ALL, FRONT, REST };

struct OpaqueJob {
    SphereWindow window;
    DeviceCircles circles;
    Stroke stroke;
    SlabPart part;
    int front_shift; // from pixels to the squares of `fronts`
};

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__device__ PixelBox patches_of(PixelBox box) {
    return {box.left / PATCH_COLUMNS, box.top / PATCH_ROWS, DIVIDE_UP(box.right, PATCH_COLUMNS),
            DIVIDE_UP(box.bottom, PATCH_ROWS)};
}

__device__ int area_of(PixelBox box) {
    return (box.right - box.left) * (box.bottom - box.top);
}

__device__ uint32_t *front_of(const OpaqueJob &job, PixelBox box) {
    const int shift = job.front_shift + 1;
    return job.window.fronts +
           ((box.top + box.bottom - 1) >> shift) * (job.window.stride >> LEAST_FRONT_SHIFT) +
           ((box.left + box.right - 1) >> shift);
}

__device__ bool is_opaque(const OpaqueJob &job, uint32_t number) {
    return sphere_is_opaque(&job.window.view, __ldg(&job.circles.colors[number].alpha));
}

template <bool PERSPECTIVE>
__device__ bool draw_pixel(const SphereWindow &window, Sphere sphere, uint32_t number, int column,
                           int row) {
    bool is_hit = false;
#pragma unroll
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
        const RayHit hit = window.hit(sphere, sample, column, row, PERSPECTIVE);
        if (hit.is_hit)
            atomicMin(&window.keys[window.index(sample, column, row)],
                      SampleKey{bits_of_depth(hit.depth)} << 32 | word_of_sphere(number));
        is_hit |= hit.is_hit;
    }
    return is_hit;
}

// Draws every `step`th pixel of a small box, from `first` on.
template <bool PERSPECTIVE>
__device__ void draw_box(const SphereWindow &window, Sphere sphere, uint32_t number, PixelBox box,
                         int first, int step) {
    const int across = box.right - box.left, count = area_of(box);
    const float inverse = __frcp_rn(static_cast<float>(across));
    const uint32_t front = bits_of_depth(sphere_front(sphere));
    for (int pixel = first; pixel < count; pixel += step) {
        const int down = static_cast<int>((static_cast<float>(pixel) + 0.5F) * inverse);
        const unsigned column = box.left + pixel - down * across, row = box.top + down;
        const uint32_t patch = window.patch(column / PATCH_COLUMNS, row / PATCH_ROWS);
        if (front <= __ldg(&window.patch_depths[patch]) &&
            draw_pixel<PERSPECTIVE>(window, sphere, number, column, row))
            window.patch_flags[patch] = 0;
    }
}

template <bool PERSPECTIVE>
__global__ void __launch_bounds__(SPHERE_THREADS)
    find_fronts(const __grid_constant__ OpaqueJob job) {
    const uint32_t number = blockIdx.x * SPHERE_THREADS + threadIdx.x;
    if (number >= job.circles.count)
        return;
    const Sphere sphere = job.window.load_sphere(job.circles, number);
    const PixelBox box = job.window.box_of(sphere, PERSPECTIVE);
    if (box_is_empty(box))
        return;
    uint32_t *front = front_of(job, box);
    if (bits_of_depth(sphere.depth) < __ldcg(front) && is_opaque(job, number))
        atomicMin(front, bits_of_depth(sphere.depth));
}

__device__ bool is_hidden(const SphereWindow &window, Sphere sphere, PixelBox patches) {
    if (area_of(patches) > MOST_PATCHES_TO_CULL)
        return false;
    uint32_t farthest = 0;
    for (int row = patches.top; row < patches.bottom; row++)
        for (int column = patches.left; column < patches.right; column++)
            farthest = max(farthest, __ldg(&window.patch_depths[window.patch(column, row)]));
    return bits_of_depth(sphere_front(sphere)) > farthest;
}

// One atomic serves all the lanes that come here together.
__device__ uint32_t take_place(uint32_t *count) {
    const auto lanes = cooperative_groups::coalesced_threads();
    return lanes.shfl(lanes.thread_rank() == 0 ? atomicAdd(count, lanes.size()) : 0, 0) +
           lanes.thread_rank();
}

// Passes over hidden spheres, draws the smallest, and lists the others.
template <bool PERSPECTIVE>
__global__ void __launch_bounds__(SPHERE_THREADS)
    cull_spheres(const __grid_constant__ OpaqueJob job) {
    const SphereWindow &window = job.window;
    const uint32_t number = blockIdx.x * SPHERE_THREADS + threadIdx.x;
    if (number >= job.circles.count)
        return;
    const Sphere sphere = window.load_sphere(job.circles, number);
    const PixelBox box = window.box_of(sphere, PERSPECTIVE), patches = patches_of(box);
    if (box_is_empty(box))
        return;
    if (job.part != SlabPart::ALL) {
        const float reach = depth_of_bits(__ldg(front_of(job, box))) +
                            FRONT_DEPTH_RADII * window.view.typical_radius;
        if ((sphere.depth <= reach) != (job.part == SlabPart::FRONT))
            return;
    }
    if (is_hidden(window, sphere, patches) || !is_opaque(job, number))
        return;
    if (area_of(patches) > MOST_PATCHES_FOR_WARP) {
        window.list[job.circles.count - 1 - take_place(&window.counts->for_many)].y = number;
    } else if (area_of(box) > MOST_SPHERE_GROUP_PIXELS) {
        window.list[take_place(&window.counts->for_warp)].y = number;
    } else if (area_of(box) > MOST_PIXELS_FOR_THREAD) {
        window.list[take_place(&window.counts->for_group)].x = number;
    } else {
        draw_box<PERSPECTIVE>(window, sphere, number, box, 0, 1);
    }
}

// A warp draws every `step`th of a sphere's patches, from `first` on. Each lane looks at one, and
// then all lanes draw those in which the sphere may show.
template <bool PERSPECTIVE>
__device__ void draw_patches(const OpaqueJob &job, uint32_t number, int first, int step) {
    const SphereWindow &window = job.window;
    const int lane = threadIdx.x % WARP;
    const Sphere sphere = window.load_sphere(job.circles, number);
    const PixelBox patches = patches_of(window.box_of(sphere, PERSPECTIVE));
    const int across = patches.right - patches.left, count = area_of(patches);
    for (; first < count; first += step * WARP) {
        const int own = first + lane * step;
        const int patch_column = patches.left + own % across,
                  patch_row = patches.top + own / across;
        const uint32_t patch = window.patch(patch_column, patch_row);
        const bool may_show = own < count && bits_of_depth(sphere_front(sphere)) <=
                                                 __ldg(&window.patch_depths[patch]);
        if (may_show)
            window.patch_flags[patch] = 0;
        for (unsigned left = __ballot_sync(ALL_LANES, may_show); left != 0; left &= left - 1) {
            const int source = __ffs(left) - 1;
            draw_pixel<PERSPECTIVE>(
                window, sphere, number,
                __shfl_sync(ALL_LANES, patch_column, source) * PATCH_COLUMNS + lane % PATCH_COLUMNS,
                __shfl_sync(ALL_LANES, patch_row, source) * PATCH_ROWS + lane / PATCH_COLUMNS);
        }
    }
}

template <bool PERSPECTIVE>
__global__ void __launch_bounds__(SPHERE_THREADS)
    draw_listed_spheres(const __grid_constant__ OpaqueJob job) {
    const SphereWindow &window = job.window;
    const uint32_t threads = gridDim.x * SPHERE_THREADS,
                   thread = blockIdx.x * SPHERE_THREADS + threadIdx.x;
    const uint32_t warps = threads / WARP, warp = thread / WARP;
    const SphereCounts counts = *window.counts;
    for (uint32_t i = thread / SPHERE_GROUP_LANES; i < counts.for_group;
         i += threads / SPHERE_GROUP_LANES) {
        const uint32_t number = window.list[i].x;
        const Sphere sphere = window.load_sphere(job.circles, number);
        draw_box<PERSPECTIVE>(window, sphere, number, window.box_of(sphere, PERSPECTIVE),
                              thread % SPHERE_GROUP_LANES, SPHERE_GROUP_LANES);
    }
    for (uint32_t i = warp; i < counts.for_warp; i += warps)
        draw_patches<PERSPECTIVE>(job, window.list[i].y, 0, 1);
    // A few large spheres share all the warps, and many take a block's worth each.
    const uint32_t team = max(warps / max(counts.for_many, 1U), SPHERE_THREADS / WARP),
                   teams = warps / team;
    for (uint32_t i = warp / team; warp < teams * team && i < counts.for_many; i += teams)
        draw_patches<PERSPECTIVE>(job, window.list[job.circles.count - 1 - i].y, warp % team, team);
}

// A warp finds the farthest depth of a patch that was drawn in. After a slab's last part it also
// lights the samples that the slab has won, while its spheres are still on the device.
template <bool PERSPECTIVE>
__global__ void __launch_bounds__(SPHERE_THREADS)
    settle_patches(const __grid_constant__ OpaqueJob job) {
    const SphereWindow &window = job.window;
    const uint32_t patch = (blockIdx.x * SPHERE_THREADS + threadIdx.x) / WARP,
                   lane = threadIdx.x % WARP;
    const uint32_t across = window.stride / PATCH_COLUMNS;
    if (patch == 0 && lane == 0)
        *job.window.counts = {};
    if (patch >= across * (window.rows / PATCH_ROWS) || window.patch_flags[patch] != 0)
        return;
    const int column = patch % across * PATCH_COLUMNS + lane % PATCH_COLUMNS;
    const int row = patch / across * PATCH_ROWS + lane / PATCH_COLUMNS;
    SampleKey keys[PIXEL_SAMPLES];
    uint32_t farthest = 0;
#pragma unroll
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
        keys[sample] = window.keys[window.index(sample, column, row)];
        farthest = max(farthest, static_cast<uint32_t>(keys[sample] >> 32));
    }
    for (int apart = WARP / 2; apart > 0; apart /= 2)
        farthest = max(farthest, __shfl_xor_sync(ALL_LANES, farthest, apart));
    if (lane == 0)
        window.patch_depths[patch] = farthest;
    if (job.part == SlabPart::FRONT)
        return;
    if (lane == 0)
        window.patch_flags[patch] = UINT32_MAX;
#pragma unroll
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
        const auto word = static_cast<uint32_t>(keys[sample]);
        if (keys[sample] >> 32 == NO_DEPTH || word < WORD_IS_SPHERE)
            continue;
        const uint32_t number = sphere_of_word(word);
        const Sphere sphere = window.load_sphere(job.circles, number);
        const PackedSurface surface =
            hit_pack(window.hit(sphere, sample, column, row, PERSPECTIVE), sphere,
                     load_color(job.circles, number), job.stroke, job.stroke.width > 0);
        const size_t index = window.index(sample, column, row);
        window.keys[index] = keys[sample] >> 32 << 32 | surface.normal;
        window.lits[index] = surface.lit;
    }
}

template <bool PERSPECTIVE>
void launch_part(OpaqueJob job, SlabPart part, cudaStream_t stream) {
    const unsigned blocks = DIVIDE_UP(job.circles.count, SPHERE_THREADS);
    job.part = part;
    if (part == SlabPart::FRONT)
        find_fronts<PERSPECTIVE><<<blocks, SPHERE_THREADS, 0, stream>>>(job);
    cull_spheres<PERSPECTIVE><<<blocks, SPHERE_THREADS, 0, stream>>>(job);
    draw_listed_spheres<PERSPECTIVE><<<LIST_BLOCKS, SPHERE_THREADS, 0, stream>>>(job);
    settle_patches<PERSPECTIVE><<<DIVIDE_UP(job.window.stride * job.window.rows, SPHERE_THREADS),
                                  SPHERE_THREADS, 0, stream>>>(job);
}

} // namespace

cudaError_t launch_opaque_spheres(const SphereWindow &window, const DeviceCircles &circles,
                                  Stroke stroke, cudaStream_t stream) {
    const float radius = window.view.typical_radius;
    OpaqueJob job = {window, circles, stroke, SlabPart::ALL, LEAST_FRONT_SHIFT};
    while (job.front_shift < 12 &&
           static_cast<float>(1 << job.front_shift) < FRONT_SQUARE_RADII * radius)
        job.front_shift++;
    const double cover =
        circles.count * M_PI * radius * radius / window.canvas.width / window.canvas.height;
    const auto launch = window.view.spread != 0 ? launch_part<true> : launch_part<false>;
    const bool has_front = cover > LEAST_COVER_FOR_FRONT;
    if (has_front)
        launch(job, SlabPart::FRONT, stream);
    launch(job, has_front ? SlabPart::REST : SlabPart::ALL, stream);
    return cudaGetLastError();
}

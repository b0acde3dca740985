// Blends translucent spheres in their order. A block takes a tile, and a thread one of its pixels.
#include "kernels/cuda/spheres/stages.cuh"

namespace {

constexpr int BLEND_THREADS = TILE * TILE;

struct TranslucentJob {
    SphereWindow window;
    DeviceCircles circles;
    Stroke stroke;
    float closed_below;
};

// Every tile reads every box, so they are made small. Others than translucent spheres get none.
__global__ void __launch_bounds__(SPHERE_THREADS)
    find_translucent_boxes(const __grid_constant__ TranslucentJob job) {
    const SphereWindow &window = job.window;
    const uint32_t number = blockIdx.x * SPHERE_THREADS + threadIdx.x;
    if (number >= job.circles.count)
        return;
    const PixelBox box =
        window.box_of(window.load_sphere(job.circles, number), window.view.spread != 0);
    const bool is_drawn =
        !box_is_empty(box) && sphere_is_translucent(&window.view, job.circles.colors[number].alpha);
    window.list[number] = is_drawn
                              ? make_uint2(box.left | box.top << 16, box.right | box.bottom << 16)
                              : make_uint2(0, 0);
}

__device__ bool box_meets(uint2 box, int left, int top, int right, int bottom) {
    return right > static_cast<int>(box.x & 0xFFFF) && bottom > static_cast<int>(box.x >> 16) &&
           static_cast<int>(box.y & 0xFFFF) > left && static_cast<int>(box.y >> 16) > top;
}

__global__ void __launch_bounds__(BLEND_THREADS)
    blend_spheres(const __grid_constant__ TranslucentJob job) {
    __shared__ uint2 boxes[BLEND_THREADS];
    __shared__ uint32_t in_tile[BLEND_THREADS / WARP];
    const SphereWindow &window = job.window;
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP, across = TILE / PATCH_COLUMNS;
    const int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    const int patch_left = left + warp % across * PATCH_COLUMNS,
              patch_top = top + warp / across * PATCH_ROWS;
    const int column = patch_left + lane % PATCH_COLUMNS, row = patch_top + lane / PATCH_COLUMNS;
    float depths[PIXEL_SAMPLES];
#pragma unroll
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++)
        depths[sample] = depth_of_bits(
            static_cast<uint32_t>(window.keys[window.index(sample, column, row)] >> 32));
    float4 &stored = window.translucent[window.index(0, column, row)];
    SampleSum sum = {{stored.x, stored.y, stored.z}, stored.w};

    for (uint32_t done = 0; done < job.circles.count; done += BLEND_THREADS) {
        if (!__syncthreads_or(1 - sum.alpha >= job.closed_below))
            break;
        const uint32_t front = job.circles.count - 1 - done;
        const uint2 box = boxes[threadIdx.x] =
            threadIdx.x <= front ? window.list[front - threadIdx.x] : make_uint2(0, 0);
        const uint32_t meet =
            __ballot_sync(UINT32_MAX, box_meets(box, left, top, left + TILE, top + TILE));
        if (lane == 0)
            in_tile[warp] = meet;
        __syncthreads();
        for (uint32_t groups = __ballot_sync(UINT32_MAX, in_tile[lane] != 0); groups != 0;
             groups &= groups - 1) {
            const int first = (__ffs(groups) - 1) * WARP;
            const bool meets = box_meets(boxes[first + lane], patch_left, patch_top,
                                         patch_left + PATCH_COLUMNS, patch_top + PATCH_ROWS);
            for (uint32_t rest = __ballot_sync(UINT32_MAX, meets); rest != 0; rest &= rest - 1) {
                const uint32_t number = front - (first + __ffs(rest) - 1);
                if (1 - sum.alpha >= job.closed_below)
                    sum = samples_over(
                        sum, translucent_fragment(&window.canvas, &window.view,
                                                  window.load_sphere(job.circles, number),
                                                  load_color(job.circles, number), job.stroke,
                                                  window.widened.left + column,
                                                  window.widened.top + row, depths));
            }
        }
    }
    stored = {sum.color.x, sum.color.y, sum.color.z, sum.alpha};
}

} // namespace

cudaError_t launch_translucent_spheres(const SphereWindow &window, const DeviceCircles &circles,
                                       Stroke stroke, float closed_below, cudaStream_t stream) {
    const TranslucentJob job = {window, circles, stroke, closed_below};
    find_translucent_boxes<<<DIVIDE_UP(circles.count, SPHERE_THREADS), SPHERE_THREADS, 0, stream>>>(
        job);
    blend_spheres<<<dim3(window.stride / TILE, window.rows / TILE), BLEND_THREADS, 0, stream>>>(
        job);
    return cudaGetLastError();
}

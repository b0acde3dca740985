#include "kernels/cuda/spheres/window.cuh"

#include "kernels/cuda/check.cuh"
#include "kernels/cuda/spheres/stages.cuh"

namespace {

// Byte offsets, in the order in which they are cleared: to ones, to zeros, and not at all.
struct SpherePlanes {
    size_t stride, rows;
    size_t keys, patch_depths, patch_flags, fronts;
    size_t translucent, counts;
    size_t lits, tap_sums, blurred_across, bytes;
};

SpherePlanes planes_for(const Frame *frame, size_t columns, size_t rows, int32_t reach) {
    SpherePlanes planes = {};
    planes.stride = ROUND_UP(columns + 2 * reach, TILE);
    planes.rows = ROUND_UP(rows + 2 * reach, TILE);
    const size_t area = planes.stride * planes.rows;
    const auto take = [&](size_t bytes) { return (planes.bytes += bytes) - bytes; };
    planes.keys = take(area * PIXEL_SAMPLES * sizeof(SampleKey));
    planes.patch_depths = take(area / WARP * sizeof(uint32_t));
    planes.patch_flags = take(area / WARP * sizeof(uint32_t));
    planes.fronts = take((area >> 2 * LEAST_FRONT_SHIFT) * sizeof(uint32_t));
    planes.translucent = take(frame->spheres->has_translucent ? area * sizeof(float4) : 0);
    planes.counts = take(WARP * sizeof(SphereCounts));
    planes.lits = take(area * PIXEL_SAMPLES * sizeof(uint32_t));
    const size_t blurred = occlusion_blur_reach(frame->spheres) > 0 ? area * PIXEL_SAMPLES : 0;
    planes.tap_sums = take(blurred * sizeof(float));
    planes.blurred_across = take(blurred * sizeof(float));
    return planes;
}

} // namespace

size_t sphere_window_bytes(const Frame *frame, size_t columns, size_t rows) {
    return planes_for(frame, columns, rows, occlusion_reach(&frame->canvas, frame->spheres)).bytes;
}

bool draw_spheres(GpuRenderer &renderer, const Frame *frame, const DrawTarget &target,
                  CircleSupply supply, Error *error) {
    const DeviceLayout &layout = renderer.layout;
    const cudaStream_t stream = renderer.stream;
    const OcclusionTaps taps = occlusion_taps(&frame->canvas, frame->spheres);
    const SpherePlanes planes =
        planes_for(frame, box_width(target.window), box_height(target.window), taps.reach);
    uint8_t *memory = renderer.memory.at<uint8_t>(layout.unfinished);
    const auto words_at = [&](size_t offset) {
        return reinterpret_cast<uint32_t *>(memory + offset);
    };
    const bool has_translucent = frame->spheres->has_translucent;
    const SphereWindow window = {
        frame->canvas,
        *frame->spheres,
        box_widened(target.window, taps.reach),
        static_cast<uint32_t>(planes.stride),
        static_cast<uint32_t>(planes.rows),
        reinterpret_cast<SampleKey *>(memory + planes.keys),
        words_at(planes.lits),
        taps.blur_reach > 0 ? reinterpret_cast<float *>(memory + planes.tap_sums) : nullptr,
        reinterpret_cast<float *>(memory + planes.blurred_across),
        words_at(planes.patch_depths),
        words_at(planes.patch_flags),
        words_at(planes.fronts),
        has_translucent ? reinterpret_cast<float4 *>(memory + planes.translucent) : nullptr,
        reinterpret_cast<SphereCounts *>(memory + planes.counts),
        renderer.memory.at<uint2>(layout.bins)};
    if (!cuda_ok(cudaMemsetAsync(memory, 0xFF, planes.translucent, stream), "clearing the picture",
                 error) ||
        !cuda_ok(cudaMemsetAsync(memory + planes.translucent, 0, planes.lits - planes.translucent,
                                 stream),
                 "clearing the picture", error))
        return false;
    const float closed_below = renderer.exact ? CLOSED_BELOW_EXACT : CLOSED_BELOW;
    for (int pass = 0; pass <= has_translucent; pass++)
        for (uint64_t end = frame_circle_count(frame); end > 0;) {
            const Slab slab = frame_slab_before(frame, end, layout.slab_capacity);
            DeviceCircles circles;
            if (!supply.fetch(supply.context, frame, slab, &circles, error) ||
                !cuda_ok(pass == 0 ? launch_opaque_spheres(window, circles, slab.stroke, stream)
                                   : launch_translucent_spheres(window, circles, slab.stroke,
                                                                closed_below, stream),
                         "starting to draw", error))
                return false;
            end = slab.first;
        }
    return cuda_ok(launch_finish_spheres(window, taps, target, stream), "starting to draw", error);
}

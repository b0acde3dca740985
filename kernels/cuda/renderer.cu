#include "kernels/cuda/renderer.cuh"

#include <algorithm>

#include "kernels/cuda/check.cuh"
#include "kernels/cuda/spheres/window.cuh"
#include "kernels/gpu.h"

namespace {

cudaError_t launch_slab(const GpuRenderer &renderer, const SlabJob &job) {
    cudaError_t status = cudaSuccess;
    if (job.bins.format == BinFormat::MASKS)
        status = launch_bin_masks(job, renderer.stream);
    else if (job.bins.format == BinFormat::BY_SAMPLE)
        status = launch_bin_chunks(job, renderer.stream);
    const bool overlap = renderer.can_overlap && job.bins.format != BinFormat::NONE;
    return status == cudaSuccess ? launch_shade(job, overlap, renderer.stream) : status;
}

// The part of a target that `box` covers. It starts on a tile's corner.
DrawTarget target_within(DrawTarget target, PixelBox box) {
    target.pixels +=
        static_cast<size_t>(box.top - target.window.top) * target.stride +
        static_cast<size_t>(box.left - target.window.left) * canvas_channels(&target.canvas);
    target.window = box;
    return target;
}

// `job.region` is the first region's state. Each region's tiles follow those of the one before in
// memory.
cudaError_t launch_regions(const GpuRenderer &renderer, SlabJob job, const Regions &regions) {
    const DrawTarget whole = job.target;
    cudaError_t status = cudaSuccess;
    for (unsigned index = 0; index < regions.count && status == cudaSuccess; index++) {
        job.target = target_within(whole, regions.box(index));
        job.bins = bins_for(job.circles.count, job.region.is_last, job.target.window,
                            renderer.memory.at<uint8_t>(renderer.layout.bins));
        status = launch_slab(renderer, job);

        const dim3 tiles = window_tiles(job.target.window);
        job.region.tile_statuses += tiles.x * tiles.y;
        job.region.saved_pixels += size_t{tiles.x * tiles.y} * 4 * TILE * TILE;
        job.region.open_before++;
        job.region.open_after++;
    }
    return status;
}

bool wait_for_open_bins(const GpuRenderer &renderer, const OpenBins *on_device,
                        const Regions &regions, bool *is_any_open, Error *error) {
    OpenBins open[MOST_REGIONS];
    if (!cuda_ok(cudaMemcpyAsync(open, on_device, regions.count * sizeof *open,
                                 cudaMemcpyDeviceToHost, renderer.stream),
                 "drawing", error) ||
        !cuda_ok(cudaStreamSynchronize(renderer.stream), "drawing", error))
        return false;
    *is_any_open =
        std::any_of(open, open + regions.count, [](OpenBins of) { return of.rows != 0; });
    return true;
}

bool draw_over(GpuRenderer &renderer, const Frame *frame, const DrawTarget &target,
               CircleSupply supply, Error *error) {
    const DeviceLayout &layout = renderer.layout;
    OpenBins *open_bins = renderer.memory.at<OpenBins>(layout.open_bins);
    SlabJob job = {};
    job.limits = renderer.exact ? ClearLimits{CLOSED_BELOW_EXACT, 0}
                                : ClearLimits{CLOSED_BELOW, CLOSED_BELOW};
    job.target = target;
    job.region.tile_statuses = renderer.memory.at<TileStatus>(layout.tile_statuses);
    job.region.saved_pixels = renderer.memory.at<float>(layout.unfinished);
    job.crowded = renderer.memory.at<CrowdedTiles>(layout.crowded);

    uint64_t end = frame_circle_count(frame);
    const Regions regions = regions_for(end, target.window);
    bool is_any_open = true;
    // A frame without circles is one empty slab, which leaves the background.
    for (uint64_t number = 0; is_any_open && !job.region.is_last; number++) {
        if (end > 0) {
            const Slab slab = frame_slab_before(frame, end, layout.slab_capacity);
            if (!supply.fetch(supply.context, frame, slab, &job.circles, error))
                return false;
            job.shading = slab.shading;
            job.stroke = slab.stroke;
            job.most_for_tile = MAX_OF(job.circles.count / CROWDED_SHARE, LEAST_CROWDED);
            end = slab.first;
        }
        job.region.is_first = number == 0;
        job.region.is_last = end == 0;
        job.region.open_before = &open_bins[number % 2 * MOST_REGIONS];
        job.region.open_after = &open_bins[(number + 1) % 2 * MOST_REGIONS];
        if (!cuda_ok(launch_regions(renderer, job, regions), "starting to draw", error))
            return false;
        // Asking after slabs 0, 1, 3, 7... at most doubles the slabs that are fetched, and leaves
        // the host free to fetch the others while the device paints.
        const bool asks = (number & (number + 1)) == 0;
        if (asks && supply.is_costly && !job.region.is_last && !renderer.exact &&
            !wait_for_open_bins(renderer, job.region.open_after, regions, &is_any_open, error))
            return false;
    }
    return true;
}

bool draw_ink(GpuRenderer &renderer, const Frame *frame, const DrawTarget &target,
              CircleSupply supply, Error *error) {
    const DeviceLayout &layout = renderer.layout;
    auto *sums = renderer.memory.at<unsigned long long>(layout.unfinished);
    auto *scratch = renderer.memory.at<uint32_t>(layout.bins);
    auto *density = renderer.memory.at<DensityMap>(layout.density);
    const size_t bytes = size_t{box_width(target.window)} * box_height(target.window) *
                         ink_channels(target.canvas.blend) * sizeof *sums;
    if (!cuda_ok(cudaMemsetAsync(sums, 0, bytes, renderer.stream), "clearing the picture", error))
        return false;
    if (blend_maps_ink(target.canvas.blend) &&
        !cuda_ok(cudaMemcpyAsync(density, frame->density, sizeof *density, cudaMemcpyHostToDevice,
                                 renderer.stream),
                 "receiving the colour map", error))
        return false;

    for (uint64_t end = frame_circle_count(frame); end > 0;) {
        const Slab slab = frame_slab_before(frame, end, layout.slab_capacity);
        DeviceCircles circles;
        if (!supply.fetch(supply.context, frame, slab, &circles, error) ||
            !cuda_ok(launch_splat_ink(target, circles, slab, sums, scratch, renderer.stream),
                     "starting to draw", error))
            return false;
        end = slab.first;
    }
    return cuda_ok(launch_finish_ink(target, sums, density, renderer.stream), "starting to draw",
                   error);
}

cudaError_t reserve_with_headroom(GpuRenderer &renderer) {
    if (renderer.layout.bytes <= renderer.memory.size)
        return cudaSuccess;
    size_t free = 0, total = 0;
    cudaError_t status = renderer.memory.reserve(renderer.layout.bytes);
    if (status != cudaSuccess || renderer.layout.bytes <= BACKEND_LEAST_MEMORY)
        return status;
    status = cudaMemGetInfo(&free, &total);
    if (status != cudaSuccess || free >= KERNEL_HEADROOM)
        return status;
    renderer.memory.release();
    return cudaErrorMemoryAllocation;
}

} // namespace

bool renderer_open(GpuRenderer &renderer, const BackendOptions *options, Error *error) {
    renderer.device = options->device;
    renderer.exact = options->exact;
    renderer.may_compress = options->may_compress;
    renderer.budget =
        options->memory ? MAX_OF(options->memory, BACKEND_LEAST_MEMORY) : DEFAULT_MEMORY;
    return gpu_start(options->device, nullptr, error) &&
           cuda_ok(shade_can_overlap(&renderer.can_overlap),
                   "loading circler's kernels (was it built for this GPU? see CUDA_ARCHS)",
                   error) &&
           cuda_ok(cudaStreamCreateWithFlags(&renderer.stream, cudaStreamNonBlocking),
                   "creating a stream", error);
}

void renderer_close(GpuRenderer &renderer) {
    if (!renderer.stream)
        return;
    // Any failure here was reported by the draw that met it.
    (void)cudaSetDevice(renderer.device);
    (void)cudaStreamSynchronize(renderer.stream);
    (void)cudaStreamDestroy(renderer.stream);
    renderer.memory.release();
}

bool renderer_prepare(GpuRenderer &renderer, const Frame *frame, Error *error) {
    if (!cuda_ok(cudaSetDevice(renderer.device), "being selected", error))
        return false;
    for (;;) {
        renderer.layout = layout_for(frame, renderer.budget, renderer.may_compress);
        const cudaError_t status = reserve_with_headroom(renderer);
        if (status != cudaErrorMemoryAllocation || renderer.budget == BACKEND_LEAST_MEMORY)
            return cuda_ok(status, "allocating memory", error);
        (void)cudaGetLastError(); // clears the failed allocation
        renderer.budget = MAX_OF(renderer.layout.bytes / 2, BACKEND_LEAST_MEMORY);
    }
}

bool renderer_draw(GpuRenderer &renderer, const Frame *frame, uint32_t first_row, uint32_t rows,
                   CircleSupply supply, Error *error) {
    const Canvas &canvas = frame->canvas;
    const DeviceLayout &layout = renderer.layout;
    const auto draw_window = frame->spheres               ? draw_spheres
                             : canvas.blend == BLEND_OVER ? draw_over
                                                          : draw_ink;
    for (uint32_t left = 0; left < canvas.width; left += layout.window_columns) {
        const uint32_t right = MIN_OF(left + layout.window_columns, canvas.width);
        const DrawTarget target = {
            canvas,
            {static_cast<int32_t>(left), static_cast<int32_t>(first_row),
             static_cast<int32_t>(right), static_cast<int32_t>(first_row + rows)},
            renderer.memory.at<uint8_t>(layout.pixels + size_t{left} * canvas_channels(&canvas)),
            layout.stride};
        if (!draw_window(renderer, frame, target, supply, error))
            return false;
    }
    return true;
}

bool renderer_download(GpuRenderer &renderer, const Frame *frame, uint32_t first_row, uint32_t rows,
                       Buffer<Memory::PINNED> &host, Image *image, Error *error) {
    const size_t stride = renderer.layout.stride;
    const uint8_t *pixels =
        renderer.memory.at<uint8_t>(renderer.layout.pixels + first_row * stride);
    if (!cuda_ok(cudaSetDevice(renderer.device), "being selected", error) ||
        !cuda_ok(host.reserve(rows * stride), "pinning memory for the picture", error))
        return false;
    *image = {host.bytes, stride, frame->canvas.width, rows, canvas_channels(&frame->canvas)};
    return cuda_ok(cudaMemcpyAsync(host.bytes, pixels, rows * stride, cudaMemcpyDeviceToHost,
                                   renderer.stream),
                   "sending the picture", error) &&
           cuda_ok(cudaStreamSynchronize(renderer.stream), "drawing", error);
}

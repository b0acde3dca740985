#include "kernels/cuda/resident.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/cuda/check.cuh"
#include "kernels/cuda/renderer.cuh"

struct ResidentFrame {
    const Frame *frame;
    size_t colors_offset; // in both buffers of circles, which hold all discs and then all colours
    GpuRenderer renderer;
    Buffer<Memory::PINNED> host_circles, host_pixels;
    Buffer<Memory::DEVICE> circles;
};

namespace {

bool point_at_slab(void *context, const Frame *, Slab slab, DeviceCircles *circles, Error *) {
    const ResidentFrame &resident = *static_cast<ResidentFrame *>(context);
    *circles = {resident.circles.at<Disc>(0) + slab.first,
                resident.circles.at<Color>(resident.colors_offset) + slab.first,
                static_cast<uint32_t>(slab.count)};
    return true;
}

bool load(ResidentFrame &resident, const BackendOptions *options, bool *is_unfit, Error *error) {
    const Frame *frame = resident.frame;
    if (!renderer_open(resident.renderer, options, error) ||
        !renderer_prepare(resident.renderer, frame, error))
        return false;
    *is_unfit = resident.renderer.layout.band_rows < frame->canvas.height;
    if (*is_unfit)
        return error_set(error, "the picture does not fit on the GPU in one band");

    const size_t count = frame_circle_count(frame);
    resident.colors_offset = count * sizeof(Disc);
    const size_t bytes = resident.colors_offset + MAX_OF(count, 1) * sizeof(Color);
    cudaError_t status = resident.circles.reserve(bytes);
    if (status == cudaSuccess)
        status = resident.host_circles.reserve(bytes);
    *is_unfit = status == cudaErrorMemoryAllocation;
    if (!cuda_ok(status, "making room for all the circles", error))
        return false;
    frame_read_parallel(frame, options->pool, 0, count, resident.host_circles.at<Disc>(0),
                        resident.host_circles.at<Color>(resident.colors_offset));
    return true;
}

} // namespace

ResidentFrame *resident_open(const Frame *frame, const BackendOptions *options, bool *is_unfit,
                             Error *error) {
    *is_unfit = false;
    auto *resident = static_cast<ResidentFrame *>(memory_zeroed(1, sizeof(ResidentFrame), error));
    if (!resident)
        return nullptr;
    resident->frame = frame;
    if (load(*resident, options, is_unfit, error))
        return resident;
    resident_close(resident);
    return nullptr;
}

void resident_close(ResidentFrame *resident) {
    if (!resident)
        return;
    renderer_close(resident->renderer);
    resident->host_circles.release();
    resident->host_pixels.release();
    resident->circles.release();
    free(resident);
}

void *resident_stream(const ResidentFrame *resident) {
    return resident->renderer.stream;
}

bool resident_upload(ResidentFrame *resident, Error *error) {
    const GpuRenderer &renderer = resident->renderer;
    const size_t scratch = renderer.layout.bins; // the buffers before it serve only uploads
    return cuda_ok(cudaMemsetAsync(renderer.memory.bytes + scratch, 0xA5,
                                   renderer.layout.bytes - scratch, renderer.stream),
                   "overwriting the last picture", error) &&
           cuda_ok(cudaMemcpyAsync(resident->circles.bytes, resident->host_circles.bytes,
                                   resident->circles.size, cudaMemcpyHostToDevice, renderer.stream),
                   "receiving circles", error);
}

bool resident_draw(ResidentFrame *resident, Error *error) {
    return renderer_draw(resident->renderer, resident->frame, 0, resident->frame->canvas.height,
                         {point_at_slab, resident, false}, error);
}

bool resident_download(ResidentFrame *resident, Image *image, Error *error) {
    return renderer_download(resident->renderer, resident->frame, 0, resident->frame->canvas.height,
                             resident->host_pixels, image, error);
}

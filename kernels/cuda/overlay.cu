#include "kernels/cuda/overlay.cuh"

#include "kernels/cuda/check.cuh"

namespace {

// Text is many runs of a pixel or two, and a margin a few long ones. Eight threads suit both.
constexpr unsigned THREADS = 256, THREADS_PER_RUN = 8;

// A block paints one row, so a barrier is enough to keep the parts in order.
__global__ __launch_bounds__(THREADS) void paint_overlay(const Overlay overlay, uint32_t first_row,
                                                         uint8_t *pixels, size_t stride,
                                                         uint32_t channels) {
#pragma unroll
    for (const OverlayPart &part : overlay.parts) {
        const OverlayRun *runs = nullptr;
        const uint32_t count = overlay_row_runs(&part, first_row + blockIdx.x, &runs);
        for (uint32_t i = threadIdx.x / THREADS_PER_RUN; i < count; i += THREADS / THREADS_PER_RUN)
            overlay_run_paint(runs[i], pixels + blockIdx.x * stride, channels,
                              threadIdx.x % THREADS_PER_RUN, THREADS_PER_RUN);
        __syncthreads();
    }
}

// A copy from ordinary memory has read its source by the time that the call returns.
cudaError_t send_if_new(const OverlayPart &part, Buffer<Memory::DEVICE> &memory, OverlayPart &copy,
                        cudaStream_t stream) {
    if (part.row_starts && copy.row_starts && part.digest == copy.digest)
        return cudaSuccess;
    copy = {};
    if (!part.row_starts)
        return cudaSuccess;
    const uint32_t rows = part.bottom - part.top;
    const size_t bytes = overlay_part_bytes(rows, part.row_starts[rows]);
    // Allocating stalls every stream, so there is room for a time stamp to grow.
    cudaError_t status = bytes <= memory.size ? cudaSuccess : memory.reserve(bytes + bytes / 2);
    if (status == cudaSuccess)
        status =
            cudaMemcpyAsync(memory.bytes, part.row_starts, bytes, cudaMemcpyHostToDevice, stream);
    if (status == cudaSuccess)
        copy = {part.top, part.bottom, memory.at<uint32_t>(0), part.digest};
    return status;
}

} // namespace

bool gpu_overlay_paint(GpuOverlay &overlay, const GpuRenderer &renderer, const Frame *frame,
                       uint32_t first_row, uint32_t rows, Error *error) {
    if (!frame->overlay)
        return true;
    for (int id = 0; id < OVERLAY_PARTS; id++)
        if (!cuda_ok(send_if_new(frame->overlay->parts[id], overlay.memory[id],
                                 overlay.copy.parts[id], renderer.stream),
                     "receiving the axes and text", error))
            return false;
    paint_overlay<<<rows, THREADS, 0, renderer.stream>>>(
        overlay.copy, first_row, renderer.memory.at<uint8_t>(renderer.layout.pixels),
        renderer.layout.stride, canvas_channels(&frame->canvas));
    return cuda_ok(cudaGetLastError(), "drawing the axes and text", error);
}

void gpu_overlay_release(GpuOverlay &overlay) {
    for (Buffer<Memory::DEVICE> &memory : overlay.memory)
        memory.release();
}

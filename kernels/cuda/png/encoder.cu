#include "kernels/cuda/png/encoder.cuh"

#include <algorithm>

#include "kernels/cuda/check.cuh"

namespace {

// Pinning memory is slow, so there is room only for a picture that shrinks to a sixth, up to a
// limit. A larger one comes back in several bands.
constexpr size_t USUAL_RATIO = 6, MOST_DELIVERY = 4 * PINNED_UNIT;

StripJob job_from(const GpuRenderer &renderer, const Canvas &canvas, uint32_t top, uint32_t bottom,
                  uint32_t first_row) {
    const DeviceLayout &layout = renderer.layout;
    const StripShape shape = strip_shape(canvas.width, canvas.height, canvas_channels(&canvas));
    const auto slots =
        static_cast<uint32_t>((layout.strips_bytes - STRIP_RECORD_BYTES) / shape.slot_bytes);
    const uint32_t end = bottom == canvas.height ? bottom : bottom / shape.rows * shape.rows;
    return {shape,
            renderer.memory.at<uint8_t>(layout.pixels + size_t{first_row - top} * layout.stride),
            layout.stride,
            first_row,
            std::min(end - first_row, slots * shape.rows),
            canvas.height,
            renderer.memory.at<uint8_t>(layout.strips)};
}

cudaError_t reserve_delivery(const StripJob &job, Buffer<Memory::PINNED> &host,
                             Delivery *delivery) {
    const StripShape &shape = job.shape;
    const size_t usual = size_t{job.picture_height} * shape.row_bytes / USUAL_RATIO;
    const size_t start = ROUND_UP(STRIP_RECORD_BYTES + shape.row_bytes, DELIVERY_ALIGNMENT);
    const size_t size = std::min(ROUND_UP(start + usual, PINNED_UNIT), MOST_DELIVERY);
    const cudaError_t status = host.reserve(size);
    if (status == cudaSuccess)
        *delivery = {host.at<DeflatedStrip>(0), host.at<uint8_t>(STRIP_RECORD_BYTES),
                     host.at<uint8_t>(start), static_cast<uint32_t>(size - start)};
    return status;
}

} // namespace

bool png_encoder_download(PngEncoder &encoder, const GpuRenderer &renderer, const Canvas &canvas,
                          uint32_t top, uint32_t bottom, uint32_t first_row,
                          Buffer<Memory::PINNED> &host, Band *band, Error *error) {
    StripJob &job = encoder.deflated;
    const bool is_deflated = first_row >= job.first_row && first_row < job.first_row + job.rows;
    if (!is_deflated)
        job = job_from(renderer, canvas, top, bottom, first_row);
    const uint32_t first_strip = (first_row - job.first_row) / job.shape.rows;
    Delivery delivery = {};
    if (!cuda_ok(cudaSetDevice(renderer.device), "being selected", error) ||
        !cuda_ok(reserve_delivery(job, host, &delivery), "pinning memory for the picture", error) ||
        !(is_deflated || cuda_ok(launch_deflate(job, renderer.stream), "compressing", error)) ||
        !cuda_ok(launch_deliver(job, first_strip, delivery, renderer.stream), "sending the picture",
                 error) ||
        !cuda_ok(cudaStreamSynchronize(renderer.stream), "drawing", error)) {
        encoder = {};
        return false;
    }

    uint32_t count = 0;
    while (first_strip + count < job.strip_count() && delivery.strips[count].bytes)
        count++;
    const uint32_t end = std::min(first_row + count * job.shape.rows, canvas.height);
    *band = {{nullptr, 0, canvas.width, end - first_row, job.shape.channels},
             first_row,
             canvas.height,
             delivery.strips,
             count,
             end < canvas.height ? delivery.last_row : nullptr};
    return true;
}

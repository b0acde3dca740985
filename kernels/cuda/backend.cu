// The GPU back end: it feeds the renderer from the host, and hands its pixels back in bands,
// compressed where it may.
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/cuda/check.cuh"
#include "kernels/cuda/png/encoder.cuh"

namespace {

// The host fills one piece while others are on their way to the device.
struct UploadPiece {
    Buffer<Memory::PINNED> memory;
    cudaEvent_t sent;
};

struct GpuBackend {
    Backend backend;
    Pool *pool;
    GpuRenderer renderer;
    UploadPiece ring[UPLOAD_RING];
    Buffer<Memory::PINNED> host_band;
    PngEncoder png;
    // The rows on the device, and the first of them that the caller has not had.
    uint32_t band_top, band_bottom, next_row;
};

bool upload_piece(GpuBackend &gpu, UploadPiece &piece, const Frame *frame, uint64_t first,
                  size_t count, Disc *discs, Color *colors, Error *error) {
    const size_t capacity = MIN_OF(gpu.renderer.layout.slab_capacity, UPLOAD_PIECE);
    if (!cuda_ok(cudaEventSynchronize(piece.sent), "drawing", error) ||
        !cuda_ok(piece.memory.reserve(capacity * (sizeof(Disc) + sizeof(Color))),
                 "pinning memory for circles", error))
        return false;
    Disc *host_discs = piece.memory.at<Disc>(0);
    Color *host_colors = piece.memory.at<Color>(capacity * sizeof(Disc));
    frame_read_parallel(frame, gpu.pool, first, count, host_discs, host_colors);

    const cudaStream_t stream = gpu.renderer.stream;
    const auto send = [&](auto *to, const auto *from) {
        return cuda_ok(
            cudaMemcpyAsync(to, from, count * sizeof *to, cudaMemcpyHostToDevice, stream),
            "receiving circles", error);
    };
    return send(discs, host_discs) && send(colors, host_colors) &&
           cuda_ok(cudaEventRecord(piece.sent, stream), "receiving circles", error);
}

bool upload_slab(void *context, const Frame *frame, Slab slab, DeviceCircles *circles,
                 Error *error) {
    GpuBackend &gpu = *static_cast<GpuBackend *>(context);
    Disc *discs = gpu.renderer.memory.at<Disc>(gpu.renderer.layout.discs);
    Color *colors = gpu.renderer.memory.at<Color>(gpu.renderer.layout.colors);
    *circles = {discs, colors, static_cast<uint32_t>(slab.count)};
    for (size_t done = 0; done < slab.count; done += UPLOAD_PIECE) {
        UploadPiece &piece = gpu.ring[done / UPLOAD_PIECE % UPLOAD_RING];
        if (!upload_piece(gpu, piece, frame, slab.first + done,
                          MIN_OF(slab.count - done, UPLOAD_PIECE), discs + done, colors + done,
                          error))
            return false;
    }
    return true;
}

bool draw_band(GpuBackend &gpu, const Frame *frame, uint32_t first_row, Error *error) {
    gpu.band_bottom = 0; // until there is a whole band again
    gpu.png = {};
    if (!frame_prepare(frame, gpu.pool, error) || !renderer_prepare(gpu.renderer, frame, error))
        return false;
    const uint32_t rows = MIN_OF(gpu.renderer.layout.band_rows, frame->canvas.height - first_row);
    if (!renderer_draw(gpu.renderer, frame, first_row, rows, {upload_slab, &gpu, true}, error))
        return false;
    gpu.band_top = first_row;
    gpu.band_bottom = first_row + rows;
    return true;
}

bool download_pixels(GpuBackend &gpu, const Frame *frame, uint32_t first_row, uint32_t end,
                     Band *band, Error *error) {
    const size_t rows_that_fit =
        MIN_OF(DOWNLOAD_BYTES, gpu.renderer.budget / 2) / gpu.renderer.layout.stride / TILE * TILE;
    const auto rows = static_cast<uint32_t>(MIN_OF(end - first_row, rows_that_fit));
    *band = band_of_pixels({}, first_row, frame->canvas.height);
    return renderer_download(gpu.renderer, frame, first_row - gpu.band_top, rows, gpu.host_band,
                             &band->image, error);
}

// Only whole strips can be compressed, and their filter needs the row above. Where another back end
// stopped within a strip, the rest of it goes back as pixels.
bool gpu_draw(Backend *backend, const Frame *frame, uint32_t first_row, Band *band, Error *error) {
    GpuBackend &gpu = *reinterpret_cast<GpuBackend *>(backend);
    const Canvas &canvas = frame->canvas;
    const bool may_compress = gpu.renderer.may_compress;
    const uint32_t strip_rows = strip_rows_for(canvas.width * canvas_channels(&canvas));
    const uint32_t strip_end = MIN_OF(ROUND_UP(first_row + 1, strip_rows), canvas.height);
    const bool starts_strip = may_compress && first_row % strip_rows == 0;

    const bool is_drawn = first_row > 0 && first_row == gpu.next_row &&
                          (starts_strip ? strip_end : first_row + 1) <= gpu.band_bottom;
    if (!is_drawn && !draw_band(gpu, frame, first_row - (starts_strip && first_row > 0), error))
        return false;
    const uint32_t bottom = gpu.band_bottom;
    if (starts_strip && strip_end <= bottom
            ? !png_encoder_download(gpu.png, gpu.renderer, canvas, gpu.band_top, bottom, first_row,
                                    gpu.host_band, band, error)
            : !download_pixels(gpu, frame, first_row,
                               may_compress ? MIN_OF(strip_end, bottom) : bottom, band, error))
        return false;
    gpu.next_row = band_end(band);
    return true;
}

void gpu_close(Backend *backend) {
    GpuBackend &gpu = *reinterpret_cast<GpuBackend *>(backend);
    renderer_close(gpu.renderer);
    for (UploadPiece &piece : gpu.ring) {
        if (piece.sent)
            (void)cudaEventDestroy(piece.sent);
        piece.memory.release();
    }
    gpu.host_band.release();
    free(backend);
}

} // namespace

Backend *gpu_backend_open(const BackendOptions *options, Error *error) {
    auto *gpu = static_cast<GpuBackend *>(memory_zeroed(1, sizeof(GpuBackend), error));
    if (!gpu)
        return nullptr;
    gpu->backend = {"gpu", gpu_draw, gpu_close};
    gpu->pool = options->pool;
    bool ok = renderer_open(gpu->renderer, options, error);
    for (UploadPiece &piece : gpu->ring)
        ok = ok && cuda_ok(cudaEventCreateWithFlags(&piece.sent, cudaEventDisableTiming),
                           "creating an event", error);
    if (ok)
        return &gpu->backend;
    gpu_close(&gpu->backend);
    return nullptr;
}

// The GPU back end: rows go to the device, and bands come back, compressed where they may be.
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/cuda/overlay.cuh"
#include "kernels/cuda/png/encoder.cuh"
#include "kernels/cuda/rows/supply.cuh"

namespace {

struct GpuBackend {
    Backend backend;
    GpuRenderer renderer;
    RowSupply rows;
    Buffer<Memory::PINNED> host_band;
    GpuOverlay overlay;
    PngEncoder png;
    // The rows on the device, and the first of them that the caller has not had.
    uint32_t band_top, band_bottom, next_row;
};

bool draw_band(GpuBackend &gpu, const Frame *frame, uint32_t first_row, Error *error) {
    gpu.band_bottom = 0; // until there is a whole band again
    gpu.png = {};
    CircleSupply circles;
    if (!renderer_prepare(gpu.renderer, frame, error) ||
        !row_supply_begin(gpu.rows, frame, &circles, error))
        return false;
    const uint32_t rows = MIN_OF(gpu.renderer.layout.band_rows, frame->canvas.height - first_row);
    if (!renderer_draw(gpu.renderer, frame, first_row, rows, circles, error) ||
        !gpu_overlay_paint(gpu.overlay, gpu.renderer, frame, first_row, rows, error))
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

bool gpu_measure(Backend *backend, const Layer *layer, size_t index, RowStatistics *statistics,
                 Error *error) {
    return row_supply_measure(reinterpret_cast<GpuBackend *>(backend)->rows, layer, index,
                              statistics, error);
}

void gpu_close(Backend *backend) {
    GpuBackend &gpu = *reinterpret_cast<GpuBackend *>(backend);
    row_supply_close(gpu.rows);
    renderer_close(gpu.renderer);
    gpu_overlay_release(gpu.overlay);
    gpu.host_band.release();
    free(backend);
}

} // namespace

Backend *gpu_backend_open(const BackendOptions *options, Error *error) {
    auto *gpu = static_cast<GpuBackend *>(memory_zeroed(1, sizeof(GpuBackend), error));
    if (!gpu)
        return nullptr;
    gpu->backend = {"gpu", gpu_draw, gpu_close, gpu_measure};
    if (!renderer_open(gpu->renderer, options, error)) {
        gpu_close(&gpu->backend);
        return nullptr;
    }
    row_supply_open(gpu->rows, gpu->renderer, options);
    return &gpu->backend;
}

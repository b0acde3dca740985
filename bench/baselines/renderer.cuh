// What the baseline renderers share: a frame on the device, and painting with the shading header.
#pragma once

#include "bench/gpu/device_workload.cuh"
#include "kernels/core/lanes_scalar.h"
#include "kernels/cuda/circles.cuh"

#include "kernels/core/shade.h"

struct Scene {
    Canvas canvas;
    Shading shading;
    uint32_t count;
    Disc *discs;
    Color *colors;
    uint8_t *pixels;

    __device__ Disc disc(size_t circle) const {
        return load_disc({discs, colors, count}, static_cast<uint32_t>(circle));
    }
    __device__ Color color(size_t circle) const {
        return load_color({discs, colors, count}, static_cast<uint32_t>(circle));
    }
    __host__ __device__ PixelBox whole() const {
        return {0, 0, static_cast<int32_t>(canvas.width), static_cast<int32_t>(canvas.height)};
    }

    // Calls `work` with the scene's DrawMode as a constant, so that its branches vanish.
    template <class Work>
    __device__ __forceinline__ void with_mode(Work work) const {
#define WORK_IF_CHOSEN(id, ...)                                                                    \
    if (shading == (id) && canvas.edges == EDGES_HARD)                                             \
        return work(DrawMode{EDGES_HARD, id, canvas.giant_radius, nullptr});                       \
    if (shading == (id))                                                                           \
        return work(DrawMode{EDGES_SMOOTH, id, canvas.giant_radius, nullptr});
        SHADINGS(WORK_IF_CHOSEN);
    }

    // Whether a disc may ink a square of pixels. The margin covers smooth edges and rounding.
    __device__ bool may_touch(Disc disc, int32_t left, int32_t top, int32_t side) const {
        const float x = float_clamp(disc.x, canvas_column_x(&canvas, left),
                                    canvas_column_x(&canvas, left + side - 1));
        const float y =
            float_clamp(disc.y, canvas_row_y(&canvas, top + side - 1), canvas_row_y(&canvas, top));
        const float reach = fmaf(disc.radius, 1.001F, canvas.pixel_size);
        return fmaf(x - disc.x, x - disc.x, (y - disc.y) * (y - disc.y)) <= reach * reach;
    }
};

// A circle ready to paint, as tiles keep it in shared memory.
struct alignas(16) PreparedCircle {
    PreparedDisc prepared;
    Color color;
};

// One pixel, painted from front to back.
struct PixelPainter {
    int32_t column, row;
    Pixels pixel = pixels_blank();

    __device__ __forceinline__ Fragment fragment(const Scene &scene, PreparedCircle painted,
                                                 DrawMode mode) const {
        return disc_fragment(painted.prepared, painted.color,
                             canvas_column_x(&scene.canvas, column),
                             canvas_row_y(&scene.canvas, row), mode);
    }

    __device__ __forceinline__ void paint(const Scene &scene, PreparedCircle painted,
                                          DrawMode mode) {
        const Fragment laid = fragment(scene, painted, mode);
        if (laid.reached)
            pixel = pixels_paint_behind(pixel, true, laid);
    }

    __device__ void finish(const Scene &scene) const {
        const Canvas *canvas = &scene.canvas;
        if (column >= static_cast<int32_t>(canvas->width) ||
            row >= static_cast<int32_t>(canvas->height))
            return;
        const uint32_t channels = canvas_channels(canvas);
        const Levels levels =
            pixels_finish(pixel, pixels_of_color(background_of_row(canvas, row)), channels == 4);
        uint8_t *bytes =
            scene.pixels + (static_cast<size_t>(row) * canvas->width + column) * channels;
        levels_store(levels, bytes, channels);
    }
};

static __device__ __forceinline__ PreparedCircle prepared_circle(const Scene &scene, size_t circle,
                                                                 DrawMode mode) {
    return {disc_prepare(scene.disc(circle), mode), scene.color(circle)};
}

class BaselineRenderer : public DeviceWorkload {
  protected:
    // Leaves the circles on the device.
    bool set_up(Error *error) override;
    bool renew(Error *error) override;
    bool collect(WorkloadOutput *output, Error *error) override;

    // One block for each square tile.
    dim3 tile_grid(uint32_t side) const {
        return {DIVIDE_UP(scene.canvas.width, side), DIVIDE_UP(scene.canvas.height, side)};
    }

    Scene scene = {};
    Disc *host_discs = nullptr;

  private:
    Color *host_colors = nullptr;
    Image image = {};
};

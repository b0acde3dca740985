// Choosing among kernels that are compiled for several ways of drawing.
#pragma once

#include "kernels/cuda/stages.cuh"

// The usual modes have kernels of their own, with no branches on the edges or the shading.
template <Edges EDGES, Shading SHADING>
struct FixedMode {
    static constexpr bool IS_FLAT = SHADING == SHADING_FLAT;

    __device__ static DrawMode of(const Canvas &canvas, Shading, const Stroke &) {
        return {EDGES, SHADING, canvas.giant_radius, nullptr};
    }
};

struct AnyMode {
    static constexpr bool IS_FLAT = false;

    __device__ static DrawMode of(const Canvas &canvas, Shading shading, const Stroke &stroke) {
        return draw_mode(&canvas, shading, &stroke);
    }
};

// `instance` is called with one of the types above, and returns its kernel.
template <typename Instance>
auto kernel_for(Edges edges, Shading shading, Stroke stroke, Instance instance) {
    const bool is_hard = edges == EDGES_HARD;
    if (shading == SHADING_FLAT && !stroke_if_any(&stroke))
        return is_hard ? instance(FixedMode<EDGES_HARD, SHADING_FLAT>{})
                       : instance(FixedMode<EDGES_SMOOTH, SHADING_FLAT>{});
    if (shading == SHADING_SNOW && !stroke_if_any(&stroke))
        return is_hard ? instance(FixedMode<EDGES_HARD, SHADING_SNOW>{})
                       : instance(FixedMode<EDGES_SMOOTH, SHADING_SNOW>{});
    return instance(AnyMode{});
}

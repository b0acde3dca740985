// Choosing among kernels that are compiled for each kind of edge and shading.
#pragma once

#include <type_traits>

#include "kernels/cuda/stages.cuh"

// `instance` is called with an std::integral_constant for each, and returns that kernel.
template <typename Instance>
auto kernel_for(Edges edges, Shading shading, Instance instance) {
    using Hard = std::integral_constant<Edges, EDGES_HARD>;
    using Smooth = std::integral_constant<Edges, EDGES_SMOOTH>;
#define KERNEL_OF_SHADING(id, ...)                                                                 \
    edges == EDGES_HARD ? instance(Hard{}, std::integral_constant<Shading, id>{})                  \
                        : instance(Smooth{}, std::integral_constant<Shading, id>{}),
    const decltype(instance(Hard{}, std::integral_constant<Shading, SHADING_FLAT>{})) kernels[] = {
        SHADINGS(KERNEL_OF_SHADING)};
#undef KERNEL_OF_SHADING
    return kernels[shading];
}

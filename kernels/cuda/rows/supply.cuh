// Supplies the renderer with a frame's circles. The device makes them from rows wherever those fit,
// and the host makes and sends the rest.
#pragma once

#include "kernels/cuda/renderer.cuh"
#include "kernels/cuda/rows/layer.cuh"

struct LayerSlot;

// Zeroed, it is closed.
struct RowSupply {
    GpuRenderer *renderer;
    RowContext context;
    size_t memory_cap; // on the renderer and the rows together; 0 for none
    LayerSlot *slots;  // for each layer, by its place in the frame
    size_t slot_count, slot_capacity;
    uint64_t draws;
    Buffer<Memory::DEVICE> sums;
};

void row_supply_open(RowSupply &supply, GpuRenderer &renderer, const BackendOptions *options);
// Before the renderer is closed.
void row_supply_close(RowSupply &supply);

// For one renderer_draw() of a frame for which the renderer is prepared. All earlier work must have
// finished.
MUST_CHECK bool row_supply_begin(RowSupply &supply, const Frame *frame, CircleSupply *circles,
                                 Error *error);

// As Backend.measure().
MUST_CHECK bool row_supply_measure(RowSupply &supply, const Layer *layer, size_t index,
                                   RowStatistics *statistics, Error *error);

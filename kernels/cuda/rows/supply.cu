#include "kernels/cuda/rows/supply.cuh"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/cuda/check.cuh"

struct LayerSlot {
    DeviceLayer layer;
    uint64_t draw; // for which it was last bound
    bool is_on_device;
};

namespace {

bool make_slots(RowSupply &supply, size_t count, Error *error) {
    if (!memory_reserve(&supply.slots, &supply.slot_capacity, count, sizeof(LayerSlot), error))
        return false;
    for (; supply.slot_count < count; supply.slot_count++)
        supply.slots[supply.slot_count] = {};
    return true;
}

void release_layers(RowSupply &supply) {
    for (size_t i = 0; i < supply.slot_count; i++)
        device_layer_release(supply.slots[i].layer, supply.context);
}

// Rows get what a cap leaves beside the renderer's buffers.
void set_allowance(RowSupply &supply) {
    RowMemory &memory = supply.context.memory;
    const size_t cap = supply.memory_cap ? supply.memory_cap : SIZE_MAX;
    memory.allowance = cap - MIN_OF(supply.renderer->memory.size, cap);
    if (memory.used > memory.allowance)
        release_layers(supply);
}

// A layer is bound when its first circle is wanted, so a hidden one costs nothing. Returns null
// where the host is to make its circles.
bool find_device_layer(RowSupply &supply, const Frame *frame, const Layer *layer,
                       DeviceLayer **found, Error *error) {
    LayerSlot &slot = supply.slots[layer - frame->layers];
    if (slot.draw != supply.draws) {
        const bool is_worth_it =
            frame->layer_count <= FEW_LAYERS || layer->count >= LEAST_ROWS_AMONG_MANY_LAYERS;
        slot.draw = supply.draws;
        slot.is_on_device =
            layer->table && is_worth_it && device_layer_bind(slot.layer, supply.context, layer);
        if (!slot.is_on_device && !layer_prepare(layer, supply.context.uploader.pool, error))
            return false;
    }
    *found = slot.is_on_device ? &slot.layer : nullptr;
    return true;
}

void fill_circles(const void *frame, RowRange circles, uint8_t *const *arrays) {
    frame_read(static_cast<const Frame *>(frame), circles.first, circles.count(),
               reinterpret_cast<Disc *>(arrays[0]), reinterpret_cast<Color *>(arrays[1]));
}

bool fetch_slab(void *context, const Frame *frame, Slab slab, DeviceCircles *circles,
                Error *error) {
    RowSupply &supply = *static_cast<RowSupply *>(context);
    const GpuRenderer &renderer = *supply.renderer;
    Disc *discs = renderer.memory.at<Disc>(renderer.layout.discs);
    Color *colors = renderer.memory.at<Color>(renderer.layout.colors);
    *circles = {discs, colors, static_cast<uint32_t>(slab.count)};
    const Upload from_host = {2,
                              {sizeof(Disc), sizeof(Color)},
                              {reinterpret_cast<uintptr_t>(discs) - slab.first * sizeof(Disc),
                               reinterpret_cast<uintptr_t>(colors) - slab.first * sizeof(Color)},
                              fill_circles,
                              frame};
    const uint64_t end = slab.first + slab.count;
    uint64_t unsent = slab.first; // the first of the host's circles that wait to go up together
    for (uint64_t first = slab.first, count = 0; first < end; first += count) {
        const Layer *layer = frame_layer_of(frame, first);
        count = MIN_OF(MIN_OF(layer->first + layer->count, end) - first, RUN_ROWS);
        DeviceLayer *on_device = nullptr;
        if (!find_device_layer(supply, frame, layer, &on_device, error))
            return false;
        if (!on_device)
            continue;
        const uint64_t within = first - layer->first, place = first - slab.first;
        if (!upload_rows(supply.context.uploader, from_host, {unsent, first}, false, error) ||
            !device_layer_map(*on_device, supply.context, frame->canvas, {within, within + count},
                              discs + place, colors + place, error))
            return false;
        unsent = first + count;
    }
    return upload_rows(supply.context.uploader, from_host, {unsent, end}, false, error);
}

} // namespace

void row_supply_open(RowSupply &supply, GpuRenderer &renderer, const BackendOptions *options) {
    supply.renderer = &renderer;
    supply.memory_cap = options->memory;
    supply.context.uploader.pool = options->pool;
    supply.context.uploader.device = renderer.device;
    supply.context.uploader.stream = renderer.stream;
}

void row_supply_close(RowSupply &supply) {
    if (!supply.renderer)
        return;
    // Any failure here was reported by the draw that met it.
    (void)cudaSetDevice(supply.renderer->device);
    (void)cudaStreamSynchronize(supply.renderer->stream);
    uploader_close(supply.context.uploader);
    release_layers(supply);
    supply.sums.release();
    free(supply.slots);
}

bool row_supply_begin(RowSupply &supply, const Frame *frame, CircleSupply *circles, Error *error) {
    set_allowance(supply);
    supply.draws++;
    *circles = {fetch_slab, &supply, true};
    return make_slots(supply, frame->layer_count, error);
}

bool row_supply_measure(RowSupply &supply, const Layer *layer, size_t index,
                        RowStatistics *statistics, Error *error) {
    set_allowance(supply);
    if (!make_slots(supply, index + 1, error) ||
        !cuda_ok(cudaSetDevice(supply.renderer->device), "being selected", error) ||
        !cuda_ok(supply.sums.reserve(MEASURE_BLOCKS * sizeof(RowStatistics)), "allocating memory",
                 error))
        return false;
    DeviceLayer &on_device = supply.slots[index].layer;
    return device_layer_bind(on_device, supply.context, layer)
               ? device_layer_measure(on_device, supply.context, supply.sums.at<RowStatistics>(0),
                                      statistics, error)
               : error_set(error, "the rows do not fit on the GPU");
}

// One layer on the device: its rows, their motion and order, and the circles that they make.
#pragma once

#include "kernels/core/frame.h"
#include "kernels/core/row_statistics.h"
#include "kernels/cuda/rows/computed.cuh"

// Each back end steps its own particles, over the frames that others draw too. Those steps cost
// less than waiting for another stream would.
struct DeviceParticles {
    Buffer<Memory::DEVICE> memory;
    bool are_placed;
    uint64_t steps;
};

struct DeviceOrder {
    Buffer<Memory::DEVICE> memory;
    const uint32_t *rows; // null until they are sorted
    uint64_t frame;       // these two are as in RowOrder
    double away[3];
};

// The column of an order, and its coordinates.
struct OrderColumns {
    DeviceColumn key, coordinates[3];
};

// Zeroed, it holds nothing.
struct DeviceLayer {
    const Layer *layer;
    uint64_t series_id;
    DeviceTable table;       // of a motion or of `computed`, the rows that it starts from
    DeviceComputed computed; // has a table only where the device computes the layer's columns
    DeviceParticles particles;
    DeviceOrder order;
    Buffer<Memory::DEVICE> palette; // the map's colours, then its bounds
    const Color *palette_source;    // null until they are sent
    uint64_t palette_frame;
};

// Turns to a layer that has a table, keeping what it can of the one before. False where it does not
// fit, and then it holds nothing.
bool device_layer_bind(DeviceLayer &self, RowContext &context, const Layer *layer);

// Queues the making of at most RUN_ROWS circles, counted in painting order.
MUST_CHECK bool device_layer_map(DeviceLayer &self, RowContext &context, const Canvas &canvas,
                                 RowRange circles, Disc *discs, Color *colors, Error *error);

// As table_measure(), for a layer without an order. `sums` has room for MEASURE_BLOCKS on the
// device.
MUST_CHECK bool device_layer_measure(DeviceLayer &self, RowContext &context, RowStatistics *sums,
                                     RowStatistics *statistics, Error *error);

void device_layer_release(DeviceLayer &self, RowContext &context);

// Queues the placing, if they are not placed, and the steps that bring the particles to a frame.
// `start` has a column for each ParticleProperty.
size_t particles_bytes(const Table &table);
cudaError_t particles_bring_to(DeviceParticles &particles, const Table &table,
                               const DeviceColumn *start, cudaStream_t stream);
DeviceColumn particles_column(const DeviceParticles &particles, const Motion &motion, int property);

// Whether rows that were sorted for the same series serve this order too.
bool order_is_kept(const DeviceOrder &sorted, const RowOrder &order);

// Queues a stable sort by the keys that row_key() gives.
size_t order_bytes(const RowOrder &order, uint64_t rows);
cudaError_t order_sort(DeviceOrder &sorted, const RowOrder &order, const OrderColumns &columns,
                       uint64_t rows, cudaStream_t stream);

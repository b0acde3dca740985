#include "kernels/cuda/rows/layer.cuh"

#include "kernels/cuda/check.cuh"

namespace {

// Some rows of a layer, as kernels read them.
struct LayerRows {
    DeviceColumn columns[CHANNEL_COUNT];
    const uint32_t *order; // or null
    uint32_t first, count;
};

__device__ __forceinline__ void read_row(RowBlock &block, const Channels &channels,
                                         const LayerRows &rows, uint32_t row) {
    block.groups = 1;
#pragma unroll
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        block.values[channel][0] = channels_have(&channels, static_cast<Channel>(channel))
                                       ? read_cell(rows.columns[channel], row)
                                       : 0;
}

__global__ void __launch_bounds__(ROW_THREADS)
    map_rows(const __grid_constant__ CircleMap map, const __grid_constant__ Canvas canvas,
             const __grid_constant__ LayerRows rows, float4 *discs, float4 *colors) {
    const uint32_t i = blockIdx.x * ROW_THREADS + threadIdx.x;
    if (i >= rows.count)
        return;
    RowBlock block;
    read_row(block, map.channels, rows, rows.order ? rows.order[rows.first + i] : rows.first + i);
    Disc disc;
    Color color;
    map_block(&map, &canvas, &block, &disc, &color);
    discs[i] = {disc.x, disc.y, disc.radius, disc.radius_rest};
    colors[i] = {color.red, color.green, color.blue, color.alpha};
}

// Each block adds to its own sum, or with `is_first` starts it.
__global__ void __launch_bounds__(MEASURE_THREADS)
    measure_rows(const __grid_constant__ Channels channels, const __grid_constant__ LayerRows rows,
                 bool is_first, RowStatistics *sums) {
    __shared__ RowStatistics shared[MEASURE_THREADS];
    RowStatistics sum = is_first || threadIdx.x > 0 ? row_statistics_empty() : sums[blockIdx.x];
    for (uint32_t i = blockIdx.x * MEASURE_THREADS + threadIdx.x; i < rows.count;
         i += gridDim.x * MEASURE_THREADS) {
        RowBlock block;
        read_row(block, channels, rows, rows.first + i);
        measure_block(&sum, &channels, &block, rows.first + i, 1);
    }
    for (unsigned half = MEASURE_THREADS / 2; half > 0; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half)
            shared[threadIdx.x] = sum;
        __syncthreads();
        if (threadIdx.x < half)
            row_statistics_merge(&sum, &shared[threadIdx.x + half]);
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

size_t palette_bytes(const CircleMap &map) {
    return map.color_count * (sizeof(Color) + (map.bounds ? sizeof(double) : 0));
}

DeviceColumn column_of(const DeviceLayer &self, size_t column) {
    const Table *table = self.layer->table;
    if (column == NO_COLUMN)
        return column_of_constant(NAN);
    if (self.computed.table)
        return computed_column(self.computed, column);
    if (!table->motion)
        return device_table_column(self.table, column);
    const int property = motion_property_of(table->motion, table->frame, column);
    if (property != MOVED_COUNT)
        return particles_column(self.particles, *table->motion, property);
    DeviceColumn unmoved = device_table_column(self.table, column);
    unmoved.repeats = static_cast<uint32_t>(table->motion->copies);
    return unmoved;
}

OrderColumns order_columns(const DeviceLayer &self, const RowOrder &order) {
    OrderColumns columns = {column_of(self, order.column), {}};
    for (int axis = 0; order.kind == ORDER_DEPTH && axis < 3; axis++)
        columns.coordinates[axis] = column_of(self, order.coordinates[axis]);
    return columns;
}

bool move_particles(DeviceLayer &self, RowContext &context, Error *error) {
    const Table &table = *self.layer->table;
    const Motion &motion = *table.motion;
    if (!device_table_load(self.table, context, {0, motion.start->rows}, error))
        return false;
    DeviceColumn start[PARTICLE_PROPERTY_COUNT];
    for (int property = 0; property < PARTICLE_PROPERTY_COUNT; property++) {
        const size_t column = motion.columns[property];
        start[property] =
            column == NO_COLUMN ? column_of_constant(NAN) : device_table_column(self.table, column);
        start[property].repeats = static_cast<uint32_t>(motion.copies);
    }
    return cuda_ok(particles_bring_to(self.particles, table, start, context.uploader.stream),
                   "moving particles", error);
}

// Queues all that some circles need. A layer that moves or has an order needs all its rows.
bool load_rows(DeviceLayer &self, RowContext &context, RowRange circles, LayerRows &rows,
               Error *error) {
    const Layer &layer = *self.layer;
    const RowOrder *order = layer.order;
    const RowRange needed = order ? RowRange{0, layer.count} : circles;
    if (layer.table->motion   ? !move_particles(self, context, error)
        : self.computed.table ? !computed_load(self.computed, self.table, context, needed, error)
                              : !device_table_load(self.table, context, needed, error))
        return false;
    if (order && !self.order.rows &&
        !cuda_ok(order_sort(self.order, *order, order_columns(self, *order), layer.count,
                            context.uploader.stream),
                 "sorting rows", error))
        return false;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        rows.columns[channel] = column_of(self, layer.map.channels.columns[channel]);
    rows.order = order ? self.order.rows : nullptr;
    rows.first = static_cast<uint32_t>(circles.first);
    rows.count = static_cast<uint32_t>(circles.count());
    return true;
}

// Points the map at the device's copy of its colours.
bool load_palette(DeviceLayer &self, cudaStream_t stream, CircleMap &map, Error *error) {
    auto *colors = self.palette.at<Color>(0);
    auto *bounds = reinterpret_cast<double *>(colors + map.color_count);
    const auto send = [&](auto *to, const auto *from) {
        return !from || map.color_count == 0 ||
               cuda_ok(cudaMemcpyAsync(to, from, map.color_count * sizeof *to,
                                       cudaMemcpyHostToDevice, stream),
                       "receiving colours", error);
    };
    if (self.palette_source != map.colors &&
        !(send(colors, map.colors) && send(bounds, map.bounds)))
        return false;
    self.palette_source = map.colors;
    map.colors = colors;
    map.bounds = bounds;
    return true;
}

bool bind_table(DeviceLayer &self, RowContext &context, const ColumnSet &wanted) {
    const Layer &layer = *self.layer;
    const Motion *motion = layer.table->motion;
    const bool computes = computed_suits_device(*layer.table, wanted);
    // The table would otherwise take the source's rows for the computed ones, or the reverse.
    if (computes != (self.computed.table != nullptr)) {
        device_table_release(self.table, context);
        computed_release(self.computed, context);
    }
    if (computes)
        return computed_bind(self.computed, self.table, context, layer.table, layer.series_id,
                             layer.frame, wanted, layer.order);
    return device_table_bind(self.table, context, motion ? motion->start : layer.table,
                             layer.series_id, motion ? 0 : layer.frame, wanted,
                             motion || layer.order);
}

bool reserve_layer(DeviceLayer &self, RowContext &context) {
    const Layer &layer = *self.layer;
    const Motion *motion = layer.table->motion;
    ColumnSet wanted = {};
    for (const size_t column : layer.map.channels.columns)
        wanted.add(column);
    wanted.add(layer.order ? layer.order->column : NO_COLUMN);
    for (int property = 0; motion && property < PARTICLE_PROPERTY_COUNT; property++)
        wanted.add(motion->columns[property]);
    RowMemory &memory = context.memory;
    return (!motion || memory.reserve(self.particles.memory, particles_bytes(*layer.table))) &&
           (!layer.order || self.order.rows ||
            memory.reserve(self.order.memory, order_bytes(*layer.order, layer.count))) &&
           (self.palette_source || memory.reserve(self.palette, palette_bytes(layer.map))) &&
           bind_table(self, context, wanted);
}

} // namespace

bool device_layer_bind(DeviceLayer &self, RowContext &context, const Layer *layer) {
    const bool is_new = layer->series_id == 0 || layer->series_id != self.series_id;
    // Only a stored table's labels can differ from frame to frame.
    const bool has_own_labels = layer->map.color_rule == COLOR_LABELS && !layer->table->motion;
    const uint64_t palette_frame = has_own_labels ? layer->frame : 0;
    if (is_new)
        self.particles.are_placed = false;
    if (is_new || !layer->order || !order_is_kept(self.order, *layer->order))
        self.order.rows = nullptr;
    if (is_new || layer->map.colors != self.palette_source || palette_frame != self.palette_frame)
        self.palette_source = nullptr;
    self.layer = layer;
    self.series_id = layer->series_id;
    self.palette_frame = palette_frame;
    if (reserve_layer(self, context))
        return true;
    device_layer_release(self, context);
    return false;
}

bool device_layer_map(DeviceLayer &self, RowContext &context, const Canvas &canvas,
                      RowRange circles, Disc *discs, Color *colors, Error *error) {
    const cudaStream_t stream = context.uploader.stream;
    CircleMap map = self.layer->map;
    LayerRows rows;
    if (!load_palette(self, stream, map, error) || !load_rows(self, context, circles, rows, error))
        return false;
    map_rows<<<DIVIDE_UP(rows.count, ROW_THREADS), ROW_THREADS, 0, stream>>>(
        map, canvas, rows, reinterpret_cast<float4 *>(discs), reinterpret_cast<float4 *>(colors));
    return cuda_ok(cudaGetLastError(), "mapping rows", error);
}

bool device_layer_measure(DeviceLayer &self, RowContext &context, RowStatistics *sums,
                          RowStatistics *statistics, Error *error) {
    const char *doing = "measuring rows";
    const cudaStream_t stream = context.uploader.stream;
    const Layer &layer = *self.layer;
    const auto blocks =
        static_cast<unsigned>(MIN_OF(DIVIDE_UP(layer.count, 8 * MEASURE_THREADS), MEASURE_BLOCKS));
    for (uint64_t first = 0; first < layer.count; first += RUN_ROWS) {
        LayerRows rows;
        if (!load_rows(self, context, {first, MIN_OF(first + RUN_ROWS, layer.count)}, rows, error))
            return false;
        measure_rows<<<blocks, MEASURE_THREADS, 0, stream>>>(layer.map.channels, rows, first == 0,
                                                             sums);
        if (!cuda_ok(cudaGetLastError(), doing, error))
            return false;
    }
    RowStatistics parts[MEASURE_BLOCKS];
    if (!cuda_ok(
            cudaMemcpyAsync(parts, sums, blocks * sizeof *parts, cudaMemcpyDeviceToHost, stream),
            doing, error) ||
        !cuda_ok(cudaStreamSynchronize(stream), doing, error))
        return false;
    *statistics = row_statistics_empty();
    for (unsigned i = 0; i < blocks; i++)
        row_statistics_merge(statistics, &parts[i]);
    return true;
}

void device_layer_release(DeviceLayer &self, RowContext &context) {
    device_table_release(self.table, context);
    computed_release(self.computed, context);
    for (auto *buffer : {&self.particles.memory, &self.order.memory, &self.palette})
        context.memory.release(*buffer);
    self = {};
}

// Sorts a layer's row numbers by the keys that the CPU uses, with CUB's stable radix sort.
#include <cub/device/device_radix_sort.cuh>

#include "kernels/cuda/rows/layer.cuh"

namespace {

using SortKeys = cub::DoubleBuffer<uint64_t>;
using SortRows = cub::DoubleBuffer<uint32_t>;

__global__ void __launch_bounds__(ROW_THREADS)
    make_keys(const __grid_constant__ RowOrder order, const __grid_constant__ OrderColumns columns,
              uint32_t count, uint64_t *keys, uint32_t *rows) {
    const uint32_t row = blockIdx.x * ROW_THREADS + threadIdx.x;
    if (row >= count)
        return;
    const DeviceColumn *axes = columns.coordinates;
    double value = row;
    if (order.kind == ORDER_DEPTH)
        value = row_nearness(&order, read_cell(axes[0], row), read_cell(axes[1], row),
                             read_cell(axes[2], row));
    else if (order.column != NO_COLUMN)
        value = read_cell(columns.key, row);
    keys[row] = row_key(&order, value);
    rows[row] = row;
}

// The bytes before CUB's own: two arrays of keys, the labels' ranks, and two of rows.
size_t array_bytes(const RowOrder &order, uint64_t rows) {
    return ROUND_UP(
        2 * rows * (sizeof(uint64_t) + sizeof(uint32_t)) + order.rank_count * sizeof(double), 256);
}

// A double with few digits ends in zeros, and so does its key. They need no pass of the sort.
int first_key_bit(const RowOrder &order, const DeviceColumn &column) {
    const CellType type = column.type;
    if (order.kind == ORDER_SHUFFLE || order.kind == ORDER_DEPTH || order.ranks ||
        column.origin != 0 || type.size == 0)
        return 0;
    const int digits = type.kind == CELL_FLOAT && type.size <= sizeof(float)
                           ? FLT_MANT_DIG
                           : static_cast<int>(8 * type.size);
    return MAX_OF(DBL_MANT_DIG - digits, 0);
}

} // namespace

bool order_is_kept(const DeviceOrder &sorted, const RowOrder &order) {
    return sorted.frame == order.frame && sorted.away[0] == order.away[0] &&
           sorted.away[1] == order.away[1] && sorted.away[2] == order.away[2];
}

size_t order_bytes(const RowOrder &order, uint64_t rows) {
    SortKeys keys;
    SortRows numbers;
    size_t scratch = 0;
    // It only counts, and a device that has failed is found by the next call.
    (void)cub::DeviceRadixSort::SortPairs(nullptr, scratch, keys, numbers,
                                          static_cast<uint32_t>(rows));
    return array_bytes(order, rows) + scratch;
}

cudaError_t order_sort(DeviceOrder &sorted, const RowOrder &order, const OrderColumns &columns,
                       uint64_t rows, cudaStream_t stream) {
    const auto count = static_cast<uint32_t>(rows);
    uint64_t *key_arrays = sorted.memory.at<uint64_t>(0);
    auto *ranks = reinterpret_cast<double *>(key_arrays + 2 * rows);
    auto *row_arrays = reinterpret_cast<uint32_t *>(ranks + order.rank_count);
    SortKeys keys(key_arrays, key_arrays + rows);
    SortRows numbers(row_arrays, row_arrays + rows);

    RowOrder on_device = {};
    on_device.kind = order.kind;
    on_device.column = order.column;
    on_device.salt = order.salt;
    memcpy(on_device.away, order.away, sizeof order.away);
    on_device.ranks = order.ranks ? ranks : nullptr;
    cudaError_t status = cudaSuccess;
    if (order.ranks)
        status = cudaMemcpyAsync(ranks, order.ranks, order.rank_count * sizeof *ranks,
                                 cudaMemcpyHostToDevice, stream);
    if (status != cudaSuccess)
        return status;
    make_keys<<<static_cast<unsigned>(DIVIDE_UP(rows, ROW_THREADS)), ROW_THREADS, 0, stream>>>(
        on_device, columns, count, keys.Current(), numbers.Current());
    if ((status = cudaGetLastError()) != cudaSuccess)
        return status;
    size_t scratch = sorted.memory.size - array_bytes(order, rows);
    status = cub::DeviceRadixSort::SortPairs(
        sorted.memory.bytes + array_bytes(order, rows), scratch, keys, numbers, count,
        first_key_bit(order, columns.key), order.kind == ORDER_SHUFFLE ? SHUFFLE_KEY_BITS : 64,
        stream);
    sorted.rows = numbers.Current();
    sorted.frame = order.frame;
    memcpy(sorted.away, order.away, sizeof order.away);
    return status;
}

#include "kernels/cuda/rows/table.cuh"

#include <stdlib.h>

namespace {

// Copying rows whole is several times as quick as picking cells out of them, which is worth as many
// unwanted bytes as wanted ones on the bus.
void join_interleaved(StoredColumns &stored) {
    const size_t stride = stored.cells[0].stride;
    const char *first = stored.cells[0].data, *end = first;
    size_t wanted_bytes = 0;
    for (size_t i = 0; i < stored.array_count; i++) {
        const ColumnView &cell = stored.cells[i];
        if (cell.stride != stride)
            return;
        first = MIN_OF(first, cell.data);
        end = MAX_OF(end, cell.data + cell.type.size);
        wanted_bytes += cell.type.size;
    }
    stored.last_row_size = static_cast<size_t>(end - first);
    if (stored.last_row_size > stride || stride > 2 * wanted_bytes)
        return;
    stored.array_count = 1;
    stored.sizes[0] = stride;
    stored.sources[0].data = first;
}

// Returns the bytes that a row takes on the device.
size_t plan_stored(DeviceTable &self) {
    const Table *table = self.table;
    StoredColumns &stored = self.stored;
    stored.has_views = table->view != nullptr;
    stored.array_count = self.wanted.count;
    for (size_t i = 0; i < self.wanted.count; i++) {
        stored.cells[i] = stored.has_views ? table->view(table, self.wanted.items[i])
                                           : ColumnView{DOUBLE_CELL, nullptr, sizeof(double)};
        stored.sources[i] = stored.cells[i];
        stored.sizes[i] = stored.cells[i].type.size;
    }
    if (stored.has_views)
        join_interleaved(stored);
    size_t row_bytes = 0;
    for (size_t i = 0; i < stored.array_count; i++)
        row_bytes += stored.sizes[i];
    return row_bytes;
}

template <size_t SIZE>
void pick_cells(const char *from, size_t stride, uint64_t count, uint8_t *to) {
    for (uint64_t i = 0; i < count; i++)
        memcpy(to + i * SIZE, from + i * stride, SIZE);
}

void fill_stored(const void *context, RowRange rows, uint8_t *const *arrays) {
    const DeviceTable &self = *static_cast<const DeviceTable *>(context);
    const StoredColumns &stored = self.stored;
    if (!stored.has_views) {
        double *values[MOST_COLUMNS];
        for (size_t i = 0; i < self.wanted.count; i++)
            values[i] = reinterpret_cast<double *>(arrays[i]);
        self.table->read(self.table, rows.first, rows.count(), self.wanted.items, self.wanted.count,
                         values);
        return;
    }
    for (size_t i = 0; i < stored.array_count; i++) {
        const size_t stride = stored.sources[i].stride, size = stored.sizes[i];
        const char *from = stored.sources[i].data + rows.first * stride;
        if (size == stride) // the file may end with the last row's last wanted cell
            memcpy(arrays[i], from,
                   (rows.count() - 1) * size +
                       (stored.array_count == 1 ? stored.last_row_size : size));
        else if (size >= 4)
            (size == 8 ? pick_cells<8> : pick_cells<4>)(from, stride, rows.count(), arrays[i]);
        else
            (size == 2 ? pick_cells<2> : pick_cells<1>)(from, stride, rows.count(), arrays[i]);
    }
}

uintptr_t stored_address(const DeviceTable &self, size_t array) {
    size_t bytes_before = 0;
    for (size_t i = 0; i < array; i++)
        bytes_before += self.stored.sizes[i];
    return self.rows.address(bytes_before, self.stored.sizes[array]);
}

} // namespace

bool device_table_bind(DeviceTable &self, RowContext &context, const Table *table,
                       uint64_t series_id, uint64_t frame, const ColumnSet &wanted, bool whole) {
    const bool is_new = series_id == 0 || series_id != self.series_id || whole != self.is_whole ||
                        memcmp(&wanted, &self.wanted, sizeof wanted) != 0;
    const bool is_new_frame = is_new || frame != self.frame;
    self.table = table;
    self.series_id = series_id;
    self.frame = frame;
    self.wanted = wanted;
    self.is_whole = whole;
    if (table->program)
        return generated_bind(self, context, is_new, is_new_frame);
    const size_t row_bytes = plan_stored(self);
    return !is_new_frame || self.rows.reserve(context.memory, table->rows, row_bytes, true, whole);
}

bool device_table_load(DeviceTable &self, RowContext &context, RowRange rows, Error *error) {
    if (self.table->program)
        return generated_load(self, context, rows, error);
    const RowRange held = self.rows.held;
    if (self.rows.is_whole && rows.first < held.first)
        rows.first -= MIN_OF(MIN_OF(held.count(), MOST_ROWS_AHEAD), rows.first);
    const RowRange missing = self.rows.admit(rows);
    Upload upload = {self.stored.array_count, {}, {}, fill_stored, &self};
    for (size_t i = 0; i < upload.array_count; i++) {
        upload.item_sizes[i] = self.stored.sizes[i];
        upload.addresses[i] = stored_address(self, i);
    }
    // A second stream pays only where there are more rows to send while these are drawn.
    return upload_rows(context.uploader, upload, missing, rows.count() < self.table->rows, error);
}

DeviceColumn device_table_column(const DeviceTable &self, size_t column) {
    if (self.table->program)
        return generated_column(self, column);
    const StoredColumns &stored = self.stored;
    const size_t index = self.wanted.index_of(column), array = stored.array_count > 1 ? index : 0;
    const ColumnView &cell = stored.cells[index];
    const auto within_item = static_cast<size_t>(cell.data - stored.sources[array].data);
    return column_at(stored_address(self, array) + within_item, stored.sizes[array], cell.type);
}

void device_table_release(DeviceTable &self, RowContext &context) {
    GeneratedColumns &generated = self.generated;
    for (auto *buffer :
         {&self.rows.memory, &generated.changing.memory, &generated.inputs, &generated.code})
        context.memory.release(*buffer);
    free(generated.steps);
    free(generated.instructions);
    self = {};
}

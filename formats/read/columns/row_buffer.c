#include "formats/read/columns/row_buffer.h"

#include <stdlib.h>

#include "kernels/core/memory.h"

RowBuffer *row_buffer_create(size_t column_count, const bool *wanted, Error *error) {
    RowBuffer *buffer = memory_zeroed(1, sizeof *buffer, error);
    if (!buffer)
        return NULL;
    buffer->columns = memory_zeroed(column_count, sizeof *buffer->columns, error);
    bool ok = buffer->columns != NULL;
    buffer->column_count = ok ? column_count : 0;
    buffer->capacity = 1;
    for (size_t i = 0; ok && i < column_count; i++) {
        if (wanted && !wanted[i])
            continue;
        buffer->columns[i].values = memory_zeroed(buffer->capacity, sizeof(double), error);
        ok = buffer->columns[i].values != NULL;
    }
    if (ok)
        return buffer;
    row_buffer_free(buffer);
    return NULL;
}

void row_buffer_free(RowBuffer *buffer) {
    if (!buffer)
        return;
    row_buffer_clear(buffer);
    for (size_t i = 0; i < buffer->column_count; i++)
        free(buffer->columns[i].values);
    free(buffer->columns);
    free(buffer->runs);
    free(buffer);
}

void row_buffer_clear(RowBuffer *buffer) {
    for (size_t i = 0; i < buffer->column_count; i++)
        labels_free(&buffer->columns[i].labels);
    buffer->rows = buffer->run_count = 0;
    buffer->line_offset = 0;
}

bool row_buffer_reserve(RowBuffer *buffer, size_t rows, Error *error) {
    if (rows <= buffer->capacity)
        return true;
    const size_t grown = MAX_OF(rows, buffer->capacity * 2);
    for (size_t i = 0; i < buffer->column_count; i++) {
        size_t capacity = buffer->capacity;
        double **values = &buffer->columns[i].values;
        if (*values && !memory_reserve((void *)values, &capacity, grown, sizeof **values, error))
            return false;
    }
    buffer->capacity = grown;
    return true;
}

bool row_buffer_start_run(RowBuffer *buffer, uint64_t line, Error *error) {
    if (!memory_reserve((void *)&buffer->runs, &buffer->run_capacity, buffer->run_count + 1,
                        sizeof *buffer->runs, error))
        return false;
    buffer->runs[buffer->run_count++] = (LineRun){buffer->rows, line};
    return true;
}

bool row_buffer_set_text(RowBuffer *buffer, size_t column, size_t row, Bytes text, Error *error) {
    uint32_t index = 0;
    if (!labels_index_raw(&buffer->columns[column].labels, text, &index, error))
        return false;
    buffer->columns[column].values[row] = index;
    return true;
}

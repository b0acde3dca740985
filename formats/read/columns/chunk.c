#include "formats/read/columns/chunk.h"

#include <stdlib.h>

#include "kernels/core/memory.h"

Chunk *chunk_create(size_t column_count, const bool *wanted, Error *error) {
    Chunk *chunk = memory_zeroed(1, sizeof *chunk, error);
    if (!chunk)
        return NULL;
    chunk->columns = memory_zeroed(column_count, sizeof *chunk->columns, error);
    bool ok = chunk->columns != NULL;
    chunk->column_count = ok ? column_count : 0;
    chunk->capacity = 1;
    for (size_t i = 0; ok && i < column_count; i++) {
        if (wanted && !wanted[i])
            continue;
        chunk->columns[i].values = memory_zeroed(chunk->capacity, sizeof(double), error);
        ok = chunk->columns[i].values != NULL;
    }
    if (ok)
        return chunk;
    chunk_free(chunk);
    return NULL;
}

void chunk_free(Chunk *chunk) {
    if (!chunk)
        return;
    chunk_clear(chunk);
    for (size_t i = 0; i < chunk->column_count; i++)
        free(chunk->columns[i].values);
    free(chunk->columns);
    free(chunk->runs);
    free(chunk);
}

void chunk_clear(Chunk *chunk) {
    for (size_t i = 0; i < chunk->column_count; i++)
        labels_free(&chunk->columns[i].labels);
    chunk->rows = chunk->run_count = 0;
    chunk->line_offset = 0;
}

bool chunk_reserve(Chunk *chunk, size_t rows, Error *error) {
    if (rows <= chunk->capacity)
        return true;
    const size_t grown = MAX_OF(rows, chunk->capacity * 2);
    for (size_t i = 0; i < chunk->column_count; i++) {
        size_t capacity = chunk->capacity;
        double **values = &chunk->columns[i].values;
        if (*values && !memory_reserve((void *)values, &capacity, grown, sizeof **values, error))
            return false;
    }
    chunk->capacity = grown;
    return true;
}

bool chunk_start_run(Chunk *chunk, uint64_t line, Error *error) {
    if (!memory_reserve((void *)&chunk->runs, &chunk->run_capacity, chunk->run_count + 1,
                        sizeof *chunk->runs, error))
        return false;
    chunk->runs[chunk->run_count++] = (LineRun){chunk->rows, line};
    return true;
}

bool chunk_set_text(Chunk *chunk, size_t column, size_t row, Bytes text, Error *error) {
    uint32_t index = 0;
    if (!labels_index(&chunk->columns[column].labels, text, &index, error))
        return false;
    chunk->columns[column].values[row] = index;
    return true;
}

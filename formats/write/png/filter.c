#include "formats/write/png/filter.h"

#include <stdlib.h>
#include <string.h>

typedef uint8_t ByteVector __attribute__((vector_size(16)));

typedef struct {
    const uint8_t *bytes, *above;
    size_t size, pixel_size;
} Row;

static void subtract(const uint8_t *from, const uint8_t *amounts, size_t size, uint8_t *result) {
    size_t i = 0;
#pragma GCC unroll 4
    for (; i + sizeof(ByteVector) <= size; i += sizeof(ByteVector)) {
        ByteVector a, b;
        memcpy(&a, from + i, sizeof a);
        memcpy(&b, amounts + i, sizeof b);
        a -= b;
        memcpy(result + i, &a, sizeof a);
    }
    for (; i < size; i++)
        result[i] = (uint8_t)(from[i] - amounts[i]);
}

static int paeth_prediction(int left, int above, int corner) {
    const int to_left = abs(above - corner), to_above = abs(left - corner);
    const int to_corner = abs(left + above - 2 * corner);
    if (to_left <= to_above && to_left <= to_corner)
        return left;
    return to_above <= to_corner ? above : corner;
}

static void filter_row(Filter filter, Row row, uint8_t *filtered) {
    const size_t pixel = row.pixel_size;
    *filtered++ = (uint8_t)filter;
    if (filter == FILTER_UP) {
        subtract(row.bytes, row.above, row.size, filtered);
    } else if (filter == FILTER_SUB) {
        memcpy(filtered, row.bytes, pixel);
        subtract(row.bytes + pixel, row.bytes, row.size - pixel, filtered + pixel);
    } else if (filter == FILTER_AVERAGE) {
        for (size_t i = 0; i < row.size; i++) {
            const int left = i < pixel ? 0 : row.bytes[i - pixel];
            filtered[i] = (uint8_t)(row.bytes[i] - (left + row.above[i]) / 2);
        }
    } else if (filter == FILTER_PAETH) {
        subtract(row.bytes, row.above, pixel, filtered);
        for (size_t i = pixel; i < row.size; i++)
            filtered[i] =
                (uint8_t)(row.bytes[i] - paeth_prediction(row.bytes[i - pixel], row.above[i],
                                                          row.above[i - pixel]));
    } else {
        memcpy(filtered, row.bytes, row.size);
    }
}

static Filter best_filter(Row row, uint8_t *scratch) {
    Filter best = FILTER_NONE;
    uint32_t least = UINT32_MAX;
    for (Filter filter = FILTER_NONE; filter <= FILTER_PAETH; filter++) {
        filter_row(filter, row, scratch);
        uint32_t sum = 0;
        for (size_t i = 1; i <= row.size; i++)
            sum += (uint32_t)abs((int8_t)scratch[i]);
        if (sum < least) {
            least = sum;
            best = filter;
        }
    }
    return best;
}

void filter_rows(Filter filter, const Image *rows, const uint8_t *above, uint8_t *filtered) {
    const size_t size = filtered_row_size(rows);
    for (uint32_t i = 0; i < rows->rows; i++, filtered += size) {
        const Row row = {image_row(rows, i), above, size - 1, rows->channels};
        filter_row(filter == FILTER_BY_ROW ? best_filter(row, filtered) : filter, row, filtered);
        above = row.bytes;
    }
}

#include "formats/write/png/filter.h"

#include <endian.h>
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

// Counts the bytes of a piece that do not repeat, and returns how many there are.
static uint32_t count_trial(const uint8_t *piece, uint32_t channels, uint32_t *counts) {
    uint32_t words[PIECE_BYTES / sizeof(uint32_t)], earlier[COUNT_OF(words)];
    memcpy(words, piece, sizeof words);
    memcpy(earlier, piece - channels, sizeof earlier);
    if (memcmp(words, earlier, sizeof words) == 0)
        return 0;
    uint32_t repeats = 0, total = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        repeats |= equal_bytes(le32toh(words[i]), le32toh(earlier[i])) << 4 * i;
    for (uint32_t rest = ~repeats; rest != 0; rest &= rest - 1, total++)
        counts[piece[__builtin_ctz(rest)]]++;
    return total;
}

// `up` holds the rows after the Up filter.
static Filter choose_filter(const Image *rows, const uint8_t *up) {
    const uint32_t row_bytes = rows->width * rows->channels;
    const uint32_t across = DIVIDE_UP(row_bytes, PIECE_BYTES);
    uint32_t unfiltered_counts[LITERAL_SYMBOLS] = {0}, up_counts[LITERAL_SYMBOLS] = {0};
    TrialCounts totals = {0, 0};
    for (uint32_t trial = 0; trial_piece(trial) < rows->rows * across; trial++) {
        const uint32_t row = trial_piece(trial) / across;
        const uint32_t column = trial_piece(trial) % across * PIECE_BYTES;
        if (!is_tried(column, row_bytes))
            continue;
        totals.unfiltered +=
            count_trial(image_row(rows, row) + column, rows->channels, unfiltered_counts);
        totals.up +=
            count_trial(up + row * filtered_row_size(rows) + 1 + column, rows->channels, up_counts);
    }
    int32_t loss = 0;
    for (size_t value = 0; value < LITERAL_SYMBOLS; value++)
        loss +=
            loss_by_filtering((TrialCounts){unfiltered_counts[value], up_counts[value]}, totals);
    return filter_for_loss(loss);
}

void filter_strip(const Image *rows, const uint8_t *above, uint8_t *filtered) {
    filter_rows(FILTER_UP, rows, above, filtered);
    if (choose_filter(rows, filtered) == FILTER_NONE)
        filter_rows(FILTER_NONE, rows, above, filtered);
}

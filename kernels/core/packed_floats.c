#include "kernels/core/packed_floats.h"

#include "kernels/core/vectors.h"

enum { LANES = PACKED_FLOAT_LANES, MOST_ROW_FLOATS = 8 };

bool packed_floats_find(PackedFloats *packed, const Table *table, const Channels *channels) {
    if (!table->view || table->rows == 0 || !channels_are_linear(channels))
        return false;
    const size_t stride = table->view(table, channels->columns[CHANNEL_X]).stride;
    uintptr_t starts[CHANNEL_COUNT] = {0}, least = UINTPTR_MAX;
    *packed = (PackedFloats){.row_floats = stride / sizeof(float)};
    if (stride == 0 || stride % sizeof(float) != 0 || packed->row_floats > MOST_ROW_FLOATS ||
        LANES % packed->row_floats != 0)
        return false;
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        if (!channels_have(channels, channel))
            continue;
        const ColumnView view = table->view(table, channels->columns[channel]);
        if ((channel > CHANNEL_Y && channel != CHANNEL_COLOR) || view.stride != stride ||
            view.type.kind != CELL_FLOAT || view.type.size != sizeof(float) || view.type.is_swapped)
            return false;
        starts[channel] = (uintptr_t)view.data;
        packed->data = starts[channel] < least ? view.data : packed->data;
        least = MIN_OF(least, starts[channel]);
    }
    size_t places[CHANNEL_COUNT];
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        const size_t offset = starts[channel] - least;
        if (starts[channel] && (offset >= stride || offset % sizeof(float) != 0))
            return false;
        places[channel] = starts[channel] ? offset / sizeof(float) : NO_COLUMN;
    }
    packed->x = places[CHANNEL_X];
    packed->y = places[CHANNEL_Y];
    packed->value = places[CHANNEL_COLOR];
    return true;
}

// A lane always holds the same place in a row.
typedef struct {
    const char *data;
    size_t floats;
    float low[LANES], high[LANES], least_positive[LANES];
    float zero[LANES]; // NaN after a cell that is not finite
} LaneRanges;

SHARED_INLINE void find_lane_ranges(LaneRanges *result) {
    LaneRanges lanes = *result;
    for (size_t i = 0; i < LANES; i++)
        lanes.low[i] = lanes.least_positive[i] = INFINITY, lanes.high[i] = -INFINITY;
    for (size_t first = 0; first < lanes.floats; first += LANES)
        for (size_t i = 0; i < LANES; i++) {
            float cell;
            memcpy(&cell, lanes.data + (first + i) * sizeof cell, sizeof cell);
            const float positive = cell > 0 ? cell : INFINITY;
            lanes.low[i] = MIN_OF(cell, lanes.low[i]);
            lanes.high[i] = MAX_OF(cell, lanes.high[i]);
            lanes.least_positive[i] = MIN_OF(positive, lanes.least_positive[i]);
            lanes.zero[i] += cell * 0;
        }
    *result = lanes;
}
VECTOR_VARIANTS(FIND_LANE_RANGES, find_lane_ranges);

bool packed_floats_measure(const PackedFloats *packed, uint64_t first, size_t count,
                           RowStatistics *sum) {
    const size_t period = packed->row_floats;
    LaneRanges lanes = {packed->data + first * period * sizeof(float), .floats = count * period};
    FIND_LANE_RANGES[vectors_widest()](&lanes);
    RowStatistics found = row_statistics_empty();
    for (size_t lane = 0; lane < LANES; lane++) {
        const size_t place = lane % period;
        const Interval range = {lanes.low[lane], lanes.high[lane]};
        if (isnan(lanes.zero[lane]) &&
            (place == packed->x || place == packed->y || place == packed->value))
            return false;
        if (place == packed->x)
            interval_include(&found.centres[0], range);
        if (place == packed->y)
            interval_include(&found.centres[1], range);
        if (place == packed->value)
            interval_include(&found.value, range);
        if (place == packed->value && range.high > 0)
            interval_include(&found.positive_value,
                             (Interval){lanes.least_positive[lane], range.high});
    }
    row_statistics_merge(sum, &found);
    return true;
}

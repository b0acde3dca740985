// Chooses a strip's filter as png_scheme.h lays down, with a trial to each thread.
#pragma once

#include "kernels/cuda/png/pieces.cuh"

// A count has the unfiltered trials in its low half, and those with Up in its high one.
struct TrialMemory {
    uint32_t counts[LITERAL_SYMBOLS], total;
    uint32_t loss; // signed
};
static_assert(DIVIDE_UP(MOST_PIECES, PIECES_PER_TRIAL) * PIECE_BYTES <= UINT16_MAX);

__device__ inline void clear_trials(TrialMemory &trials) {
    if (threadIdx.x < LITERAL_SYMBOLS)
        trials.counts[threadIdx.x] = 0;
    if (threadIdx.x == 0)
        trials.total = trials.loss = 0;
}

// Counts the piece's bytes that do not repeat, and returns what to add to the total.
__device__ inline uint32_t count_trial(DeviceStrip strip, Filter filter, PiecePlace place,
                                       TrialMemory &trials) {
    strip.filter = filter;
    const uint32_t one = filter == FILTER_UP ? 1U << 16 : 1;
    const PieceBytes bytes = piece_filtered(strip, place);
    const uint32_t counted = ~piece_compare(strip, place, bytes).repeats;
#pragma unroll
    for (int i = 0; i < PIECE_BYTES; i++)
        if (counted >> i & 1)
            atomicAdd(&trials.counts[bytes.at(i)], one);
    return __popc(counted) * one;
}

// The whole block calls this. It needs a thread for each value and for each trial.
__device__ inline Filter choose_filter(const DeviceStrip &strip, TrialMemory &trials) {
    uint32_t counted = 0;
    const PiecePlace place = piece_place(strip, trial_piece(threadIdx.x));
    if (place.row < strip.rows && is_tried(place.column, strip.row_bytes))
        counted = count_trial(strip, FILTER_NONE, place, trials) +
                  count_trial(strip, FILTER_UP, place, trials);
    add_over_block(trials.total, counted);
    __syncthreads();

    const auto halves = [](uint32_t word) { return TrialCounts{word & 0xFFFF, word >> 16}; };
    if (threadIdx.x < LITERAL_SYMBOLS)
        add_over_block(trials.loss, static_cast<uint32_t>(loss_by_filtering(
                                        halves(trials.counts[threadIdx.x]), halves(trials.total))));
    __syncthreads();
    return filter_for_loss(static_cast<int32_t>(trials.loss));
}

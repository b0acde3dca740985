#include "kernels/cpu/stages.h"

void scan_counts(uint32_t *counts, size_t bin_count) {
    uint32_t total = 0;
    for (size_t bin = 0; bin < bin_count; bin++) {
        const uint32_t count = counts[bin];
        counts[bin] = total;
        total += count;
    }
}

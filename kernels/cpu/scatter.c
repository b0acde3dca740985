#include "kernels/cpu/stages.h"

// One thread scatters a whole chunk, front first, so the lists come out in order with no sort.
void scatter_pairs(const Draft *draft, uint32_t *cursors, Entry *entries) {
    for (const Pair *pair = draft->pairs, *end = pair + draft->pair_count; pair < end; pair++)
        entries[cursors[pair->bin]++] = pair->entry;
}

// Deflate for any bytes, by ISA-L's level 1.
#pragma once

#include "formats/write/png/block.h"

// Working memory, which carries nothing from one call to the next.
typedef struct {
    struct isal_zstream stream;
    _Alignas(64) uint8_t level_memory[ISAL_DEF_LVL1_DEFAULT];
} General;

// Writes at least one byte as blocks that end on a whole byte. Returns their size, or 0 where they
// do not fit.
size_t general_deflate(General *general, Passage passage);

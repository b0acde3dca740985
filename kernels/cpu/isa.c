#include "kernels/cpu/isa.h"

static const InstructionSet *const SETS[] = {
#ifdef __x86_64__
    &AVX512_SET,
    &AVX2_SET,
#endif
    &PORTABLE_SET,
};

const InstructionSet *instruction_set_usable(size_t rank) {
    for (size_t i = 0; i < COUNT_OF(SETS); i++)
        if (SETS[i]->vectors <= vectors_widest() && rank-- == 0)
            return SETS[i];
    return NULL;
}

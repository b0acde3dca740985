// The functions of an InstructionSet, in terms of whichever Lanes was defined before this.
#pragma once

LANES_INLINE Lanes lanes_saturate(Lanes a) {
    return lanes_min(lanes_max(a, lanes_all(0)), lanes_all(1));
}

#include "kernels/cpu/isa/finish.h"
#include "kernels/cpu/isa/locate.h"
#include "kernels/cpu/isa/paint.h"

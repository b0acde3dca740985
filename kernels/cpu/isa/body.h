// The functions of an InstructionSet, in terms of whichever Lanes was defined before this.
#pragma once

LANES_INLINE Lanes lanes_saturate(Lanes a) {
    return lanes_min(lanes_max(a, lanes_all(0)), lanes_all(1));
}

// Marks a function that is copied for each blend, edge and shading, so that its loops have no
// branches on them. A sanitizer would take minutes over the copies, and checks one just as well.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define IS_SANITIZED
#endif
#endif

#ifdef IS_SANITIZED
#define SPECIALISED static __attribute__((noinline))
#else
#define SPECIALISED LANES_INLINE
#endif

#include "kernels/cpu/isa/finish.h"
#include "kernels/cpu/isa/locate.h"
#include "kernels/cpu/isa/paint.h"
#include "kernels/cpu/isa/points.h"

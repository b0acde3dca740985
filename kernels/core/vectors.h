// Detects the processor's vector instructions, and compiles a function once for each set of them.
//
// The variants give identical results, since the build lets no operation be fused or reordered.
#pragma once

// Each includes those before it.
typedef enum { VECTORS_PORTABLE, VECTORS_AVX2, VECTORS_AVX512, VECTORS_COUNT } Vectors;

#ifdef __x86_64__
#define AVX2_FEATURES "avx2,fma,bmi,bmi2,popcnt"
#define AVX512_FEATURES "avx512f,avx512bw,avx512dq,avx512vl,fma,bmi,bmi2,popcnt"
#define FOR_AVX2 __attribute__((target(AVX2_FEATURES)))
#define FOR_AVX512 __attribute__((target(AVX512_FEATURES)))
#define CPU_HAS __builtin_cpu_supports

static inline Vectors vectors_widest(void) {
    if (!(CPU_HAS("avx2") && CPU_HAS("fma") && CPU_HAS("bmi2")))
        return VECTORS_PORTABLE;
    return CPU_HAS("avx512bw") && CPU_HAS("avx512dq") && CPU_HAS("avx512vl") ? VECTORS_AVX512
                                                                             : VECTORS_AVX2;
}
#else
#define FOR_AVX2
#define FOR_AVX512

static inline Vectors vectors_widest(void) {
    return VECTORS_PORTABLE;
}
#endif

// Defines `table`, indexed by Vectors. `body` takes one pointer, and it and all that it calls in
// its loops must be SHARED_INLINE.
#define VECTOR_VARIANTS(table, body)                                                               \
    static void body##_portable(void *job) {                                                       \
        body(job);                                                                                 \
    }                                                                                              \
    FOR_AVX2 static void body##_avx2(void *job) {                                                  \
        body(job);                                                                                 \
    }                                                                                              \
    FOR_AVX512 static void body##_avx512(void *job) {                                              \
        body(job);                                                                                 \
    }                                                                                              \
    static void (*const(table)[VECTORS_COUNT])(void *) = {body##_portable, body##_avx2,            \
                                                          body##_avx512}

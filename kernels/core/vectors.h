// Compiles one function for each instruction set, so that its loops are vectorised for each.
//
// The variants give identical results, since the build lets no operation be fused or reordered.
#pragma once

typedef enum { VECTORS_PORTABLE, VECTORS_AVX2, VECTORS_AVX512, VECTORS_COUNT } Vectors;

#ifdef __x86_64__
#define FOR_AVX2 __attribute__((target("avx2")))
#define FOR_AVX512 __attribute__((target("avx512f,avx512dq,avx512vl,avx512bw")))

static inline Vectors vectors_widest(void) {
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw"))
        return VECTORS_AVX512;
    return __builtin_cpu_supports("avx2") ? VECTORS_AVX2 : VECTORS_PORTABLE;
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

// What lets one header serve C, C++ and CUDA device code.
#pragma once

#ifdef __cplusplus
#define BEGIN_C_API extern "C" {
#define END_C_API }
#else
#define BEGIN_C_API
#define END_C_API
#endif

// Always inlined, so that arguments which are constant in the caller remove their branches.
#ifdef __CUDACC__
#define SHARED_INLINE static __host__ __device__ __forceinline__
#else
#define SHARED_INLINE static inline __attribute__((always_inline))
#endif

// Before a loop that seldom runs, and whose unrolled form would take a kernel's registers.
#ifdef __CUDA_ARCH__
#define KEEP_ROLLED _Pragma("unroll 1")
#else
#define KEEP_ROLLED
#endif

#define PRINTF_LIKE(format_index)                                                                  \
    __attribute__((format(printf, (format_index), (format_index) + 1)))
#define MUST_CHECK __attribute__((warn_unused_result))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define DIVIDE_UP(amount, step) (((amount) + (step)-1) / (step))
#define ROUND_UP(amount, step) (DIVIDE_UP(amount, step) * (step))

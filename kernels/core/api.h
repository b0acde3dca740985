// What lets one header serve C, C++ and CUDA device code.
#pragma once

#ifdef __cplusplus
#define BEGIN_C_API extern "C" {
#define END_C_API }
#else
#define BEGIN_C_API
#define END_C_API
#endif

// The first is always inlined, so that arguments which are constant in the caller remove their
// branches. The second never is, so that a rare case does not take a loop's registers.
#ifdef __CUDACC__
#define SHARED_INLINE static __host__ __device__ __forceinline__
#define SHARED_RARE [[maybe_unused]] static __host__ __device__ __noinline__
#else
#define SHARED_INLINE static inline __attribute__((always_inline))
#define SHARED_RARE static __attribute__((noinline, unused))
#endif

// For loops in shared code. nvcc unrolls short loops of a fixed length unasked.
#define PRAGMA(text) _Pragma(#text)
#ifdef __CUDACC__
#define UNROLL(times)
#else
#define UNROLL(times) PRAGMA(GCC unroll times)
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
#define DIVIDE_UP(amount, step) (((amount) + (step) - 1) / (step))
#define ROUND_UP(amount, step) (DIVIDE_UP(amount, step) * (step))

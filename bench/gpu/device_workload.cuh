// What all workloads on the GPU share: a stream, memory that is freed with them, and the C
// interface.
#pragma once

#include <new>

#include "bench/workload.h"
#include "kernels/cuda/check.cuh"

class DeviceWorkload : public Workload {
  public:
    DeviceWorkload(const DeviceWorkload &) = delete;
    DeviceWorkload &operator=(const DeviceWorkload &) = delete;
    virtual ~DeviceWorkload();

    template <class Derived>
    static Workload *open(const BenchProblem *problem, WorkloadFailure *failure) {
        return start(new (std::nothrow) Derived(), problem, failure);
    }

  protected:
    DeviceWorkload();

    virtual bool set_up(Error *error) = 0;
    // Workload's prepare, run and fetch.
    virtual bool renew(Error *error) = 0;
    virtual bool launch(Error *error) = 0;
    virtual bool collect(WorkloadOutput *output, Error *error) = 0;

    // For set_up(). Running out of memory makes the problem unsupported.
    template <class T>
    bool on_device(T *&items, size_t count, Error *error) {
        return allocate(reinterpret_cast<void **>(&items), count * sizeof(T), false, error);
    }
    template <class T>
    bool pinned(T *&items, size_t count, Error *error) {
        return allocate(reinterpret_cast<void **>(&items), count * sizeof(T), true, error);
    }

    // These two only queue their work.
    template <class T>
    bool copy(T *to, const T *from, size_t count, Error *error) {
        return cuda_ok(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, queue),
                       "copying", error);
    }
    template <class T>
    bool fill(T *items, int byte, size_t count, Error *error) {
        return cuda_ok(cudaMemsetAsync(items, byte, count * sizeof(T), queue), "filling", error);
    }

    static bool launched(Error *error);
    bool wait(Error *error);

    BenchProblem problem = {};
    cudaStream_t queue = nullptr;
    bool is_unsupported = false;

  private:
    static Workload *start(DeviceWorkload *workload, const BenchProblem *problem,
                           WorkloadFailure *failure);
    bool allocate(void **address, size_t bytes, bool is_pinned, Error *error);

    struct Allocation {
        void *address;
        bool is_pinned;
    };
    Allocation allocations[16] = {};
    size_t allocation_count = 0;
};

// Defines the WorkloadOpen of a class.
#define DEFINE_WORKLOAD(name, Class)                                                               \
    Workload *name(const BenchProblem *problem, WorkloadFailure *failure) {                        \
        return DeviceWorkload::open<Class>(problem, failure);                                      \
    }

// A call of CUB without `memory` does no work, and sets `bytes` to what it needs.
struct CubScratch {
    char *memory = nullptr;
    size_t bytes = 0;
};

// For kernels with one thread to an item.
constexpr unsigned BLOCK_THREADS = 256;

inline unsigned blocks_for_threads(size_t threads) {
    return static_cast<unsigned>(MAX_OF(DIVIDE_UP(threads, BLOCK_THREADS), 1));
}

static __device__ __forceinline__ size_t thread_in_grid() {
    return static_cast<size_t>(blockIdx.x) * BLOCK_THREADS + threadIdx.x;
}

// The bits that any index below `count` fits in.
inline unsigned bits_to_index(size_t count) {
    return count > 1 ? 64 - static_cast<unsigned>(__builtin_clzll(count - 1)) : 0;
}

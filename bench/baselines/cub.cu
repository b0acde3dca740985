// Scan and find-repeats through CUB, with 32-bit lengths and its scratch memory ready beforehand.
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

#include "bench/baselines/baselines.h"
#include "bench/gpu/array_workload.cuh"

namespace {

class CubScan : public ArrayWorkload {
    CubScratch space;

    bool set_up(Error *error) override {
        return ArrayWorkload::set_up(error) && launch(error) &&
               on_device(space.memory, space.bytes, error);
    }
    bool launch(Error *error) override {
        return cuda_ok(cub::DeviceScan::ExclusiveSum(space.memory, space.bytes, in, out,
                                                     static_cast<int>(problem.length), queue),
                       "scanning with CUB", error);
    }
};

struct IsRepeat {
    const int32_t *values;
    __device__ bool operator()(int32_t i) const {
        return __ldg(values + i) == __ldg(values + i + 1);
    }
};

class CubRepeats : public ArrayWorkload {
    CubScratch space;

    bool set_up(Error *error) override {
        return ArrayWorkload::set_up(error) && set_up_count(error) && launch(error) &&
               on_device(space.memory, space.bytes, error);
    }
    bool launch(Error *error) override {
        const int pairs = problem.length ? static_cast<int>(problem.length) - 1 : 0;
        return cuda_ok(cub::DeviceSelect::If(space.memory, space.bytes,
                                             thrust::counting_iterator<int32_t>(0), out, count,
                                             pairs, IsRepeat{in}, queue),
                       "selecting with CUB", error);
    }
};

} // namespace

DEFINE_WORKLOAD(cub_scan_open, CubScan)
DEFINE_WORKLOAD(cub_repeats_open, CubRepeats)

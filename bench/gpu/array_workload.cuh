// A workload from arrays on the device to an array on the device.
#pragma once

#include "bench/gpu/device_workload.cuh"
#include "kernels/primitives/primitives.h"

class ArrayWorkload : public DeviceWorkload {
  protected:
    bool set_up(Error *error) override;
    bool renew(Error *error) override;
    // Fails if a run wrote past the end of the output.
    bool collect(WorkloadOutput *output, Error *error) override;

    // The room that `out` needs.
    virtual size_t capacity() const {
        return problem.length;
    }
    // For set_up(), where the output's length is itself a result.
    bool set_up_count(Error *error);
    bool set_up_scratch(Error *error);
    // For renew(): so that short arrays too come from memory. It reads and does not write, or the
    // timed run would pay for writing the filler back.
    bool evict_cache(Error *error);

    int32_t *in = nullptr, *addends = nullptr, *out = nullptr;
    uint32_t *count = nullptr;
    ScanScratch scratch = {};

  private:
    bool upload(int32_t *&array, const void *values, Error *error);

    int32_t *host_out = nullptr;
    uint4 *filler = nullptr; // twice the size of the cache
    size_t filler_quads = 0;
};

#include "bench/gpu/array_workload.cuh"
#include "bench/gpu/workloads.h"

namespace {

class Copy : public ArrayWorkload {
    bool launch(Error *error) override {
        return copy(out, in, problem.length, error);
    }
};

class Saxpy : public ArrayWorkload {
    bool launch(Error *error) override {
        return primitive_saxpy(SAXPY_SCALE, reinterpret_cast<float *>(in),
                               reinterpret_cast<float *>(addends), reinterpret_cast<float *>(out),
                               problem.length, queue, error);
    }
};

class Scan : public ArrayWorkload {
    bool set_up(Error *error) override {
        return ArrayWorkload::set_up(error) && set_up_scratch(error);
    }
    bool launch(Error *error) override {
        return primitive_scan(in, out, problem.length, &scratch, queue, error);
    }
};

class FindRepeats : public ArrayWorkload {
    bool set_up(Error *error) override {
        return ArrayWorkload::set_up(error) && set_up_scratch(error) && set_up_count(error);
    }
    bool launch(Error *error) override {
        return primitive_find_repeats(in, problem.length, out, count, &scratch, queue, error);
    }
};

} // namespace

DEFINE_WORKLOAD(gpu_copy_open, Copy)
DEFINE_WORKLOAD(gpu_saxpy_open, Saxpy)
DEFINE_WORKLOAD(gpu_scan_open, Scan)
DEFINE_WORKLOAD(gpu_find_repeats_open, FindRepeats)

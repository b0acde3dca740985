#include "bench/gpu/array_trial.cuh"
#include "bench/gpu/trials.h"

namespace {

class Copy : public ArrayTrial {
    bool launch(Error *error) override {
        return copy(out, in, problem.length, error);
    }
};

class Saxpy : public ArrayTrial {
    bool launch(Error *error) override {
        return primitive_saxpy(SAXPY_SCALE, reinterpret_cast<float *>(in),
                               reinterpret_cast<float *>(addends), reinterpret_cast<float *>(out),
                               problem.length, queue, error);
    }
};

class Scan : public ArrayTrial {
    bool set_up(Error *error) override {
        return ArrayTrial::set_up(error) && set_up_scratch(error);
    }
    bool launch(Error *error) override {
        return primitive_scan(in, out, problem.length, &scratch, queue, error);
    }
};

class FindRepeats : public ArrayTrial {
    bool set_up(Error *error) override {
        return ArrayTrial::set_up(error) && set_up_scratch(error) && set_up_count(error);
    }
    bool launch(Error *error) override {
        return primitive_find_repeats(in, problem.length, out, count, &scratch, queue, error);
    }
};

} // namespace

DEFINE_TRIAL(gpu_copy_open, Copy)
DEFINE_TRIAL(gpu_saxpy_open, Saxpy)
DEFINE_TRIAL(gpu_scan_open, Scan)
DEFINE_TRIAL(gpu_find_repeats_open, FindRepeats)

#include "bench/gpu/device_trial.cuh"
#include "bench/gpu/trials.h"
#include "kernels/cuda/resident.h"

namespace {

__global__ void do_nothing() {
}

class EmptyKernel : public DeviceTrial {
    bool set_up(Error *) override {
        return true;
    }
    bool renew(Error *) override {
        return true;
    }
    bool launch(Error *error) override {
        do_nothing<<<1, 1, 0, queue>>>();
        return launched(error);
    }
    bool collect(Outcome *, Error *error) override {
        return wait(error);
    }
};

class ShippedRenderer : public DeviceTrial {
    ResidentFrame *resident = nullptr;

    ~ShippedRenderer() override {
        resident_close(resident);
    }
    bool set_up(Error *error) override {
        resident = resident_open(problem.frame, &problem.options, &is_unfit, error);
        stream = resident ? resident_stream(resident) : nullptr;
        return resident != nullptr;
    }
    bool renew(Error *error) override {
        return resident_upload(resident, error);
    }
    bool launch(Error *error) override {
        return resident_draw(resident, error);
    }
    bool collect(Outcome *outcome, Error *error) override {
        return resident_download(resident, &outcome->image, error);
    }
};

} // namespace

DEFINE_TRIAL(empty_kernel_open, EmptyKernel)
DEFINE_TRIAL(gpu_render_open, ShippedRenderer)

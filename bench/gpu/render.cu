#include "bench/gpu/device_workload.cuh"
#include "bench/gpu/workloads.h"
#include "kernels/cuda/resident.h"

namespace {

__global__ void do_nothing() {
}

class EmptyKernel : public DeviceWorkload {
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
    bool collect(WorkloadOutput *, Error *error) override {
        return wait(error);
    }
};

class ShippedRenderer : public DeviceWorkload {
    ResidentFrame *resident = nullptr;

    ~ShippedRenderer() override {
        resident_close(resident);
    }
    bool set_up(Error *error) override {
        resident = resident_open(problem.frame, &problem.options, &is_unsupported, error);
        stream = resident ? resident_stream(resident) : nullptr;
        return resident != nullptr;
    }
    bool renew(Error *error) override {
        return resident_upload(resident, error);
    }
    bool launch(Error *error) override {
        return resident_draw(resident, error);
    }
    bool collect(WorkloadOutput *output, Error *error) override {
        return resident_download(resident, &output->image, error);
    }
};

} // namespace

DEFINE_WORKLOAD(empty_kernel_open, EmptyKernel)
DEFINE_WORKLOAD(gpu_render_open, ShippedRenderer)

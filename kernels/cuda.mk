# Finds the CUDA Toolkit and compiles the .cu files. Without it, each folder's absent.c stands in.

ifeq ($(origin NVCC),undefined)
NVCC := $(firstword $(shell command -v nvcc) \
  $(wildcard $(addsuffix /bin/nvcc,$(CUDA_HOME) $(CUDA_PATH) /usr/local/cuda)))
endif

# These compile no CUDA themselves. Most install the host compiler, which nvcc needs, and then start
# a make of their own.
GOALS_WITHOUT_NVCC := clean help uninstall format lint run-lint oracles demo test test-install \
  test-cluster test-clean-root fuzz
NEEDS_NVCC := $(filter-out $(GOALS_WITHOUT_NVCC),$(or $(MAKECMDGOALS),all))

# What is wrong with the compiler; empty where it will do.
nvcc_fault = $(shell kernels/nvcc-fault.sh $(BUILD)/nvcc-works $(or $(NVCC),nvcc) -std=c++17 \
  $(if $(filter native,$(CUDA_ARCHS)),-arch=native) $(NVCCFLAGS))
lacks_native_gpu = $(and $(filter native,$(CUDA_ARCHS)),\
  $(shell nvidia-smi -L 2>/dev/null | grep -q ^GPU || echo yes))

ifeq ($(NEEDS_NVCC),)
else ifneq ($(origin CUDA),undefined)
NVCC_FAULT := $(if $(filter 1,$(CUDA)),$(nvcc_fault))
else ifeq ($(if $(SANITIZE),,$(NVCC)),)
CUDA := 0
else ifneq ($(lacks_native_gpu),)
CUDA := 0
$(info Building without CUDA: nvidia-smi lists no GPU here. Plain `make` builds for every GPU.)
else
NVCC_FAULT := $(nvcc_fault)
CUDA := $(if $(NVCC_FAULT),0,1)
$(if $(NVCC_FAULT),$(info Building without CUDA: $(NVCC) $(NVCC_FAULT). For the GPU, set NVCC to another.))
endif

ifeq ($(if $(NEEDS_NVCC),$(CUDA)),1)
ifneq ($(NVCC_FAULT),)
$(error CUDA=1, but $(or $(NVCC),nvcc) $(NVCC_FAULT); set NVCC to another, or build with CUDA=0)
endif
NVCC_ARCHS := $(patsubst sm_%,%,$(shell $(NVCC) --list-gpu-code))

# Code for sm_100 also runs on 103, and 120 on 121. 87 and 110 are Jetsons.
ifeq ($(CUDA_ARCHS),)
override CUDA_ARCHS := $(filter $(NVCC_ARCHS),75 80 86 89 90 100 120 \
  $(if $(filter aarch64,$(shell uname -m)),87 110))
endif
UNKNOWN_ARCHS := $(filter-out native $(NVCC_ARCHS),$(CUDA_ARCHS))
ifneq ($(UNKNOWN_ARCHS),)
$(error CUDA_ARCHS has "$(UNKNOWN_ARCHS)"; this nvcc knows $(NVCC_ARCHS) and native)
endif

# The newest architecture's PTX lets the driver compile for GPUs that came later.
NEWEST_ARCH := $(shell printf '%s\n' $(CUDA_ARCHS) | sort -n | tail -n 1)
GENCODE := $(if $(filter native,$(CUDA_ARCHS)),-arch=native,\
  $(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
  -gencode arch=compute_$(NEWEST_ARCH),code=compute_$(NEWEST_ARCH))

COMPILE_CUDA = $(NVCC) -std=c++17 -O3 -lineinfo --threads 0 $(GENCODE) $(INCLUDES) \
  $(if $(WERROR),-Werror all-warnings -Xcompiler -Werror) $(NVCCFLAGS) \
  --fmad=false -Xcompiler -ffp-contract=off,-Wall,-Wextra

# nvcc knows where its libraries are, whichever way the toolkit was packaged. They are linked
# statically: the program then starts without a driver, and loading libstdc++ would take longer
# than drawing a small scene.
CUDA_LIBRARY_FLAGS := $(shell $(NVCC) --dryrun any.cu 2>&1 | sed -n 's/^.. LIBRARIES=//p' | tr -d '"')
LIBS += $(CUDA_LIBRARY_FLAGS) -lcudart_static -l:libstdc++.a -static-libgcc -ldl -lrt
SOURCES := $(filter-out %/absent.c,$(SOURCES)) $(call find,$(FOLDERS),*.cu)

$(BUILD)/%.cu.o: %.cu $(BUILD)/values/COMPILE_CUDA
	@mkdir -p $(@D)
	$(call show,NVCC,$<) $(COMPILE_CUDA) -MMD -MP -c -o $@ $<
endif

BUILD ?= build
NVCC ?= $(shell command -v nvcc)
CUDA ?= $(if $(NVCC),1,0)
CUDA_ARCHS ?= 90

CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow
EXACT_FLOAT := -ffp-contract=off -fno-math-errno -fno-trapping-math
COMMON := -I. -D_GNU_SOURCE -MMD -MP
LIBS := -lpng -lcjson -lisal -lz -lm -pthread

find = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
FOLDERS := cmd kernels scenes formats bench
C_SOURCES := $(filter-out cmd/main.c bench/peers/%,$(call find,$(FOLDERS),*.c))
SOURCES := $(C_SOURCES) $(call find,$(FOLDERS),*.cpp)
ifeq ($(CUDA),1)
SOURCES := $(filter-out %/absent.c,$(SOURCES)) $(call find,$(FOLDERS),*.cu)
LIBS += -L$(dir $(realpath $(NVCC)))../lib64 -lcudart_static -l:libstdc++.a -ldl -lrt
endif
OBJECTS := $(SOURCES:%=$(BUILD)/%.o) $(BUILD)/scenes/embedded.c.o
SUPPORT := $(patsubst %,$(BUILD)/%.o,$(call find,tests/support,*.c))
TESTS := $(patsubst %.c,$(BUILD)/%,$(call find,tests,test_*.c))

.PHONY: all tests test
.SECONDARY:
all: $(BUILD)/circler
tests: $(TESTS)
test: tests
	@for t in $(TESTS); do $$t || exit 1; done

$(BUILD)/libcircler.a: $(OBJECTS)
	rm -f $@ && $(AR) qcsT $@ $^
$(BUILD)/libsupport.a: $(SUPPORT)
	rm -f $@ && $(AR) qcsT $@ $^
$(BUILD)/circler: $(BUILD)/cmd/main.c.o $(BUILD)/libcircler.a
	$(CC) $(LDFLAGS) -o $@ $^ $(LIBS)
$(TESTS): %: %.c.o $(BUILD)/libsupport.a $(BUILD)/libcircler.a
	$(CC) $(LDFLAGS) -o $@ $^ -lcmocka $(LIBS)

$(BUILD)/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(COMMON) $(WARNINGS) $(EXACT_FLOAT) $(CFLAGS) -c -o $@ $<
$(BUILD)/%.cpp.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -fno-exceptions -fno-rtti $(COMMON) $(WARNINGS) $(EXACT_FLOAT) $(CXXFLAGS) -c -o $@ $<
$(BUILD)/%.cu.o: %.cu
	@mkdir -p $(@D)
	$(NVCC) -std=c++17 -O3 --fmad=false -lineinfo $(COMMON) $(NVCCFLAGS) -Xcompiler -ffp-contract=off,-Wall,-Wextra \
	  $(foreach a,$(CUDA_ARCHS),-gencode arch=compute_$(a),code=sm_$(a)) -c -o $@ $<

$(BUILD)/scenes/embedded.c: FORCE
	@mkdir -p $(@D)
	@scenes/embed.sh $(sort $(wildcard scenes/builtin/*.json)) >$@.new
	@cmp -s $@.new $@ || mv $@.new $@
$(BUILD)/scenes/embedded.c.o: $(BUILD)/scenes/embedded.c
	$(CC) -std=c11 $(COMMON) $(CFLAGS) -c -o $@ $<
.PHONY: FORCE

-include $(call find,$(BUILD),*.d)

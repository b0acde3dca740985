# Each test_*.c is a cmocka program, each preload_*.c a library for LD_PRELOAD, and each fuzz_*.c a
# libFuzzer target. Every other C file under tests/ is support code that any of them may call.

named = $(foreach file,$(2),$(if $(findstring $(1),$(file)),$(file)))
chosen = $(if $(ONLY),$(call named,$(ONLY),$(1)),$(1))
built_from = $(patsubst %.c,$(BUILD)/%,$(call find,$(1),$(2)))

ALL_TESTS := $(call built_from,tests,test_*.c)
PRELOADS := $(addsuffix .so,$(call built_from,tests,preload_*.c))
FUZZERS := $(call built_from,tests,fuzz_*.c)
SUPPORT := $(addsuffix .c.o,\
  $(filter-out $(ALL_TESTS) $(PRELOADS:.so=) $(FUZZERS) $(if $(filter 1,$(CUDA)),%/absent),\
    $(call built_from,tests,*.c)))
TEST_LIBRARIES := $(BUILD)/libsupport.a $(LIBRARY)

# The tests in tests/system/ are slow or need root, and have targets of their own.
TESTS := $(call chosen,$(filter-out $(BUILD)/tests/system/% $(addprefix %/,$(EXCEPT)),$(ALL_TESTS)))
GPU_TESTS := $(filter $(BUILD)/tests/gpu/%,$(TESTS))

# Older sanitizers crash at start-up under the address randomisation of newer kernels.
FIXED_ADDRESSES = $(if $(SANITIZE),$(shell setarch -R true 2>/dev/null && echo setarch -R))
RUN_TESTS = @CIRCLER=$(abspath $(PROGRAM)) $(FIXED_ADDRESSES) tests/run.sh

.PHONY: tests test check test-install test-cluster test-clean-root test-gpu fuzz run-fuzzers

$(BUILD)/libsupport.a: $(SUPPORT) $(BUILD)/values/SUPPORT

$(ALL_TESTS): %: %.c.o $(TEST_LIBRARIES) $(BUILD)/values/LINK $(BUILD)/values/LIBS
	$(call show,LINK,$@) $(LINK) $(TEST_LDFLAGS) -o $@ $< $(TEST_LIBRARIES) -lcmocka $(LIBS)

$(PRELOADS): $(BUILD)/%.so: %.c $(BUILD)/values/COMPILE_C
	@mkdir -p $(@D)
	$(call show,CC,$<) $(CC) $(C_DIALECT) -O2 -g -shared -fPIC -MMD -MP -o $@ $< -ldl

##: Build the test programs
tests: $(PROGRAM) $(TESTS) $(PRELOADS)

##: Install missing packages, build, and run the tests
test:
	@$(NEED) build test
	@$(NEED) --optional test-tools
	@$(MAKE) check

##: Run the tests, installing nothing
check: tests
	$(RUN_TESTS) $(TESTS)

SYSTEM_TEST := $(BUILD)/tests/system/test

##: Test `make install`, the archive, the package and a fresh clone
test-install:
	@$(NEED) build test release
	@$(MAKE) dist deb $(SYSTEM_TEST)_install
	$(RUN_TESTS) $(SYSTEM_TEST)_install

##: Run array jobs on a one-node Slurm of its own; needs root
test-cluster:
	@$(NEED) build test cluster
	@$(MAKE) all $(SYSTEM_TEST)_cluster
	$(RUN_TESTS) --under tests/system/with-slurm.sh $(SYSTEM_TEST)_cluster

##: Run `make demo` and `make test` in a new Debian root with only make and git; needs root
test-clean-root:
	@$(NEED) clean-root
	tests/system/clean-root.sh

COMPUTE_SANITIZER ?= $(firstword $(wildcard $(dir $(NVCC))compute-sanitizer) compute-sanitizer)
CHECKED_BY = env CIRCLER_SMALL_TESTS=1 $(COMPUTE_SANITIZER) --error-exitcode 1 --tool

##: Run the GPU tests, then again under memcheck and racecheck; fails without a GPU
test-gpu: export CIRCLER_REQUIRE_GPU := 1
test-gpu: export JOBS := 1
test-gpu: $(PROGRAM) $(GPU_TESTS)
	$(RUN_TESTS) $(GPU_TESTS)
	$(RUN_TESTS) --under '$(CHECKED_BY) memcheck' $(GPU_TESTS)
	$(RUN_TESTS) --under '$(CHECKED_BY) racecheck' $(GPU_TESTS)

##: Fuzz each parser briefly from a fixed seed, or for FUZZ_SECONDS from a random one
fuzz:
	@$(NEED) build fuzz
	@$(MAKE) run-fuzzers BUILD=$(BUILD)/fuzz CC=clang CXX=clang++ CUDA=0 CFLAGS='-O1 -g' \
	  SANITIZE=fuzzer-no-link,address,undefined

FUZZ_LIMITS := $(if $(FUZZ_SECONDS),-max_total_time=$(FUZZ_SECONDS),-seed=1 -runs=20000 -max_total_time=20)

# No fuzzer draws, and instrumenting the vector code would take minutes.
ifneq ($(findstring fuzzer,$(SANITIZE)),)
$(BUILD)/kernels/cpu/%.o $(BUILD)/bench/%.o: private COMPILE_C = $(CC) $(C_DIALECT)
endif

run-fuzzers: $(addsuffix .run,$(call chosen,$(FUZZERS)))

$(FUZZERS): %: %.c.o $(TEST_LIBRARIES)
	$(call show,LINK,$@) $(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

# fuzz_NAME.c starts from tests/fuzz/corpus/NAME/, with tests/fuzz/NAME.dict where there is one.
$(FUZZERS:=.run): $(BUILD)/tests/fuzz/fuzz_%.run: $(BUILD)/tests/fuzz/fuzz_% FORCE
	@$(if $(FUZZ_SECONDS),,rm -rf $<.corpus &&) mkdir -p $<.corpus
	$(call show,FUZZ,$*) $(FIXED_ADDRESSES) $< $(FUZZ_LIMITS) -timeout=25 -artifact_prefix=$<. \
	  $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $<.corpus $(wildcard tests/fuzz/corpus/$*) \
	  >$<.log 2>&1 || { tail -n 80 $<.log; exit 1; }
	@sed -n 's/^Done/        $*: no fault in/p' $<.log

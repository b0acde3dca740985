# `make help` lists the targets and variables. Each part of the build is in a .mk file beside the
# sources that it concerns.

BUILD ?= build

# `make install` installs what the last `make` built, although sudo changes PATH and the environment.
ifneq ($(filter install,$(MAKECMDGOALS)),)
$(eval $(file <$(BUILD)/settings))
endif

CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)

SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
# These remove the build or start a make of their own, so no other goal may run beside them.
ifneq ($(filter clean demo test test-% lint fuzz bench-peers,$(MAKECMDGOALS)),)
ifneq ($(word 2,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
endif
endif

find = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
quote = '$(subst ','\'',$(1))'
show = $(if $(V)$(SILENT),,@printf '  %-5s %s\n' '$(1)' '$(2)';)
# Replaces the target only when $(1) prints something new, so that what depends on it is spared.
update = @mkdir -p $(@D) && $(1) | cmp -s - $@ || $(1) >$@

PROGRAM := $(BUILD)/circler
FOLDERS := cmd kernels scenes formats bench
SOURCES := $(filter-out cmd/main.c bench/peers/%,$(call find,$(FOLDERS),*.c) $(call find,$(FOLDERS),*.cpp))

# Pixels are identical on every machine only while each float operation is rounded as written.
# These follow CFLAGS, so that nothing there can undo them.
EXACT_FLOAT := -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math
# Clang 19 holds C to the C++ rule against an enum beside a float, but C's named integers are enums.
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wno-enum-float-conversion $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
INCLUDES := -I. -D_GNU_SOURCE $(CPPFLAGS)
C_DIALECT := -std=c11 $(INCLUDES) $(WARNINGS)
CXX_DIALECT := -std=c++17 -fno-exceptions -fno-rtti $(INCLUDES) $(WARNINGS)
# Few runs call utf8proc, so it is linked statically where it can be, to spare them loading it.
UTF8PROC := $(or $(wildcard $(shell $(CC) -print-file-name=libutf8proc.a)),-lutf8proc)
LIBS := -lpng -lcjson -lisal $(UTF8PROC) -lz -lm -pthread

COMPILE_C = $(CC) $(C_DIALECT) $(SANITIZERS) $(CFLAGS) $(EXACT_FLOAT)
COMPILE_CXX = $(CXX) $(CXX_DIALECT) $(SANITIZERS) $(CXXFLAGS) $(EXACT_FLOAT)
LINK = $(CC) $(SANITIZERS) -Wl,--as-needed $(LDFLAGS)

.PHONY: all demo clean help FORCE
.DELETE_ON_ERROR:
.SECONDARY:

##: Build $(BUILD)/circler, with CUDA where nvcc is found
all: $(PROGRAM)

include formats/libraries.mk
include kernels/cuda.mk

OBJECTS := $(SOURCES:%=$(BUILD)/%.o) $(BUILD)/scenes/embedded.c.o
LIBRARY := $(BUILD)/libcircler.a
PROGRAM_PARTS := $(BUILD)/cmd/main.c.o $(LIBRARY)

# A file under values/ holds the variable of its name, so a change of flags rebuilds what they made.
$(BUILD)/values/%: FORCE
	$(call update,printf '%s\n' $(call quote,$($*)))

$(BUILD)/settings: FORCE
	$(call update,printf '%s\n' $(foreach name,CC CXX CPPFLAGS CFLAGS CXXFLAGS LDFLAGS WERROR SANITIZE \
	  CUDA NVCC NVCCFLAGS CUDA_ARCHS HDF5_LIBS,$(call quote,$(name) = $(value $(name)))))

$(PROGRAM): $(PROGRAM_PARTS) $(BUILD)/values/LINK $(BUILD)/values/LIBS | $(BUILD)/settings
	$(call show,LINK,$@) $(LINK) -o $@ $(PROGRAM_PARTS) $(LIBS)

$(LIBRARY): $(OBJECTS) $(BUILD)/values/OBJECTS
$(BUILD)/%.a:
	$(call show,AR,$@) rm -f $@ && $(AR) qcsT $@ $(filter %.o,$^)

# Objects keep their source's suffix, or make would silently prefer a.c to a.cu.
$(BUILD)/%.c.o: %.c $(BUILD)/values/COMPILE_C
	@mkdir -p $(@D)
	$(call show,CC,$<) $(COMPILE_C) -MMD -MP -c -o $@ $<

$(BUILD)/%.cpp.o: %.cpp $(BUILD)/values/COMPILE_CXX
	@mkdir -p $(@D)
	$(call show,CXX,$<) $(COMPILE_CXX) -MMD -MP -c -o $@ $<

BUILTIN_SCENES := $(addsuffix .json,$(sort $(basename $(wildcard scenes/builtin/*.json))))
$(BUILD)/scenes/embedded.c: scenes/file/embed.sh $(BUILTIN_SCENES) $(BUILD)/values/BUILTIN_SCENES
	@mkdir -p $(@D)
	$(call show,EMBED,scenes/builtin) scenes/file/embed.sh $(BUILTIN_SCENES) >$@

$(BUILD)/scenes/embedded.c.o: $(BUILD)/scenes/embedded.c scenes/file/builtin.h $(BUILD)/values/COMPILE_C
	$(call show,CC,$<) $(COMPILE_C) -c -o $@ $<

NEED := CC=$(call quote,$(CC)) CXX=$(call quote,$(CXX)) CPPFLAGS=$(call quote,$(CPPFLAGS)) .ci/need.sh

# The demo builds only for this machine's GPUs, but does not replace a build that serves others.
BUILT_ARCHS = $(shell sed -n 's/^CUDA_ARCHS = //p' $(BUILD)/settings 2>/dev/null)
DEMO_ARCHS = $(or $(CUDA_ARCHS),$(if $(CUDA),,$(or $(BUILT_ARCHS),native)))

##: Install missing packages, build for this machine, and render an example scene
demo:
	@$(NEED) build
	@$(MAKE) all CUDA_ARCHS='$(DEMO_ARCHS)'
	$(PROGRAM) render scenes/examples/demo.json -o $(BUILD)/demo.png
	@echo 'The picture is $(abspath $(BUILD)/demo.png)'

##: Remove $(BUILD)
clean:
	@[ ! -e $(BUILD)/Makefile ] || { echo 'BUILD=$(BUILD) holds sources; not removing it' >&2; exit 1; }
	rm -rf $(BUILD)

include tests/tests.mk
include tests/oracles/oracles.mk
include .ci/lint.mk
include .ci/release/release.mk
include bench/peers/peers.mk
-include docs/gallery.mk

define VARIABLES_HELP
Variables:
  BUILD=folder       Where everything is built (build)
  CUDA=0             Build without CUDA
  NVCC=path          The CUDA compiler (on PATH, in CUDA_HOME, or in /usr/local/cuda)
  CUDA_ARCHS=90      GPU architectures, or `native` (75 to 120, as far as nvcc knows them)
  HDF5_LIBS=flags    How to link libhdf5 and its _hl; empty builds without it (Debian's, if found)
  SANITIZE=list      address,undefined or thread; builds without CUDA
  WERROR=1           Make warnings errors
  V=1                Show whole commands
  ONLY=word          Run only the tests, fuzzers or peer rows whose names have the word
  EXCEPT=names       Leave out these test programs
  PREFIX, DESTDIR    Where `make install` puts things (/usr/local)
  CC, CXX, CPPFLAGS, CFLAGS, CXXFLAGS, NVCCFLAGS and LDFLAGS mean what they always do.
endef

##: Show this list
help: export VARIABLES_HELP := $(VARIABLES_HELP)
help:
	@echo 'Targets:'
	@awk -F: 'text { printf "  %-18s %s\n", $$1, text; text = "" } /^##: / { text = substr($$0, 5) }' \
	  $(filter Makefile %.mk,$(MAKEFILE_LIST)) | sed 's|$$(BUILD)|$(BUILD)|'
	@printf '\n%s\n' "$$VARIABLES_HELP"

-include $(call find,$(addprefix $(BUILD)/,$(FOLDERS) tests),*.d)

# The checks that read the code without running it.

CODE_FOLDERS := $(FOLDERS) tests docs .ci
code = $(foreach suffix,$(1),$(call find,$(CODE_FOLDERS),*.$(suffix)))

HOST_FILES := $(call code,c cpp)
PRODUCT_HOST_FILES := $(filter-out tests/%,$(HOST_FILES))
dialect_of = $(if $(filter %.cpp,$(1)),$(CXX_DIALECT),$(C_DIALECT))

# Their verdicts change between versions, so every machine uses the same ones.
CLANG_FORMAT ?= clang-format-19
CLANG_TIDY ?= clang-tidy-19
PYTHON_TOOLS := $(BUILD)/lint/venv

# The static analyser follows the paths through a function until it has taken this many steps.
# Clang's own limit, 225000, looks deeper and takes several times as long.
ANALYSER_STEPS ?= 25000
TIDY_FLAGS := -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_STEPS)

.PHONY: lint run-lint lint-format lint-tidy lint-types lint-scripts lint-structure format

##: Check format, clang-tidy, types, scripts and the structure of the code
lint:
	@$(NEED) build test lint venv
	@$(MAKE) --keep-going --output-sync run-lint

run-lint: lint-structure lint-format lint-scripts lint-types lint-tidy

lint-structure:
	$(call show,CHECK,structure) .ci/check-structure.sh

lint-format: $(PYTHON_TOOLS)/installed
	$(call show,CHECK,format) $(CLANG_FORMAT) --dry-run --Werror $(call code,c h cpp cu cuh)
	@$(PYTHON_TOOLS)/bin/ruff format --quiet --diff $(CODE_FOLDERS)

lint-scripts: $(PYTHON_TOOLS)/installed
	$(call show,CHECK,scripts) shellcheck --external-sources .ci/run $(call code,sh bash sbatch)
	@$(PYTHON_TOOLS)/bin/ruff check --quiet $(CODE_FOLDERS)

# The product alone, with no test code in sight, and by a second compiler.
lint-types: $(PYTHON_TOOLS)/installed
	$(call show,CHECK,types) clang -fsyntax-only -Werror $(C_DIALECT) $(filter %.c,$(PRODUCT_HOST_FILES))
	@$(foreach file,$(filter %.cpp,$(PRODUCT_HOST_FILES)),clang++ -fsyntax-only -Werror $(CXX_DIALECT) $(file) &&) true
	@$(PYTHON_TOOLS)/bin/mypy --cache-dir $(BUILD)/lint/mypy $(call code,py)

lint-tidy: $(patsubst %,$(BUILD)/lint/%.tidy,$(call chosen,$(HOST_FILES)))

$(BUILD)/lint/%.tidy: % .clang-tidy $(BUILD)/values/TIDY_FLAGS
	@mkdir -p $(@D) && $(CC) $(call dialect_of,$<) -MM -MP -MT $@ -MF $@.d $<
	$(call show,TIDY,$<) $(CLANG_TIDY) --quiet $< -- $(call dialect_of,$<) $(TIDY_FLAGS)
	@touch $@

##: Reformat the code in place
format: $(PYTHON_TOOLS)/installed
	@$(CLANG_FORMAT) -i $(call code,c h cpp cu cuh)
	@$(PYTHON_TOOLS)/bin/ruff format --quiet $(CODE_FOLDERS)

# The recipe for FOLDER/installed: a Python environment with the first prerequisite's requirements.
# One that lacks them is removed, so that the tests which need it are skipped.
define make_venv
$(call show,VENV,$(@D)) python3 -m venv --clear $(@D) 2>/dev/null || /usr/bin/python3 -m venv --clear $(@D)
@$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $< || { rm -rf $(@D); exit 1; }
@touch $@
endef

$(PYTHON_TOOLS)/installed: .ci/requirements.txt
	$(make_venv)

-include $(wildcard $(HOST_FILES:%=$(BUILD)/lint/%.tidy.d))

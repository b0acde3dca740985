# Each format's own library, which tests/support/oracle.h runs. All builds share one environment.

ORACLES ?= build/oracles
export CIRCLER_PYTHON ?= $(abspath $(ORACLES))/bin/python

.PHONY: oracles oracles-if-possible

##: Install the Python libraries that the tests of binary formats compare with
oracles:
	@$(NEED) venv
	@$(MAKE) $(ORACLES)/installed

$(ORACLES)/installed: tests/oracles/requirements.txt
	$(make_venv)

test: oracles-if-possible
oracles-if-possible:
	@$(MAKE) oracles || echo 'Going on without them; what needs them will be skipped.' >&2

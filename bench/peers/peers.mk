# Other tools doing circler's jobs, for comparison. The product depends on none of them.

PEERS := $(call built_from,bench/peers,*.c)
PEER_PYTHON := $(BUILD)/peers-venv

.PHONY: bench-peers run-peers

##: Measure circler beside Cairo, matplotlib, datashader, MDAnalysis, OVITO, libpng and cJSON
bench-peers:
	@$(NEED) build peers venv
	@$(MAKE) run-peers

run-peers: $(PROGRAM) $(PEERS) $(PEER_PYTHON)/installed
	@$(PEER_PYTHON)/bin/python bench/peers/compare.py $(BUILD) $(ONLY)

$(PEERS): %: %.c.o $(LIBRARY)
	$(call show,LINK,$@) $(LINK) -o $@ $^ -lcairo $(LIBS)

$(PEER_PYTHON)/installed: bench/peers/requirements.txt
	$(make_venv)

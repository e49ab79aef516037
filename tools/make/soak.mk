# The tests of spec/hunt/ at length. spec/hunt/README.md describes them and their settings.

# This fixture is a host, so it links the library.
ifneq ($(PORT),windows)
$(FIXTURE_DIR)/harsh_host.so: $(SHARED_LIBRARY)
$(FIXTURE_DIR)/harsh_host.so: private LIBRARIES += $(SHARED_LIBRARY) '-Wl,-rpath,$$ORIGIN/..'
endif

.PHONY: soak hunt test-large
soak: ## Hunt for faults under the sanitizers, with fresh seeds (MINUTES=30, HUNT=, ONLY=, SEED=)
	@$(MAKE) --no-print-directory hunt SANITIZE=1 MINUTES=$(or $(MINUTES),30)

hunt: module fixtures
	@$(RUN_LUA) spec/hunt/soak.lua 'minutes=$(MINUTES)' 'hunt=$(HUNT)' 'only=$(ONLY)' \
	    'seed=$(SEED)' 'effort=$(EFFORT)' 'patience=$(PATIENCE)'

test-large: module ## Run the specs on more than 2^31 elements (about 5 GB of memory)
	@$(BUSTED) spec/hunt/large.lua

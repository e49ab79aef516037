# The tests of spec/hunt/ at length. spec/hunt/README.md describes them and their settings.

# This fixture is a host, so it links the library. Under the sanitizers it has a copy of its own,
# whose parsers tell the fuzzer each branch that they take.
HARSH_HOST := $(FIXTURE_DIR)/harsh_host.so
ifeq ($(VARIANT),sanitize)
TRACED_SOURCES := $(filter src/io/% src/core/extent.c \
    $(addprefix src/interop/,dltensor.c foreign.c import.c),$(SOURCES))
TRACED_OBJECTS := $(TRACED_SOURCES:src/%.c=$(VARIANT_DIR)/traced/%.o)
HARSH_OBJECTS := $(TRACED_OBJECTS) \
    $(filter-out $(TRACED_SOURCES:src/%.c=$(VARIANT_DIR)/objects/%.o),$(LIBRARY_OBJECTS))
$(HARSH_HOST): $(HARSH_OBJECTS)
$(HARSH_HOST): private LIBRARIES := $(HARSH_OBJECTS) $(LIBRARIES)

$(VARIANT_DIR)/traced/%.o: src/%.c $(VARIANT_DIR)/flags
	$(call announce,CC $< (traced)) $(COMPILE) -fsanitize-coverage=trace-pc -MMD -MP -c $< -o $@

-include $(TRACED_OBJECTS:.o=.d)
else ifneq ($(PORT),windows)
$(HARSH_HOST): $(SHARED_LIBRARY)
$(HARSH_HOST): private LIBRARIES += $(SHARED_LIBRARY) '-Wl,-rpath,$$ORIGIN/..'
endif

ci-sanitize: export MOONTENSOR_TEST_FUZZ_EFFORT := 3

.PHONY: soak hunt test-large probe-luajit
soak: ## Hunt for faults under the sanitizers, with fresh seeds (MINUTES=30, HUNT=, ONLY=, SEED=)
	@$(MAKE) --no-print-directory hunt SANITIZE=1 MINUTES=$(or $(MINUTES),30)

hunt: module fixtures
	@mkdir -p build/corpus
	@$(RUN_LUA) spec/hunt/soak.lua 'minutes=$(MINUTES)' 'hunt=$(HUNT)' 'only=$(ONLY)' \
	    'seed=$(SEED)' 'effort=$(EFFORT)' 'patience=$(PATIENCE)' 'corpus=$(CURDIR)/build/corpus'

test-large: module ## Run the specs on more than 2^31 elements (about 7 GB of memory)
	@$(BUSTED) spec/hunt/large.lua

probe-luajit: ## Show what the installed LuaJIT does by itself when its allocator fails
	@mkdir -p build
	@$(CC) -std=c11 $(WARNINGS) tools/check/probe-luajit.c $$(pkg-config --cflags --libs luajit) -o build/$@
	@build/$@

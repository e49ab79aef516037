# The checks and examples of DLPack exchange that need more than the module.

CI_PACKAGES += libpython3-dev python3-numpy
CI_STEPS += dlpack-abi exchange-examples debian-python

CANVAS_MODULE := $(LUA_DIR)/examples/canvas.so
TORCH_SHIM := $(VARIANT_DIR)/libshim.so
TORCH_FLAGS = -isystem '$(PEERS_ENV)/include' -L'$(PEERS_ENV)/lib' -Wl,-rpath,'$(PEERS_ENV)/lib'

$(CANVAS_MODULE): examples/module/canvas.c examples/mini_dlpack.h $(LUA_DIR)/flags
	$(call announce,CC $< ($(LUA))) $(COMPILE) $(LUA_CFLAGS) $(SHARED) $< -o $@

$(TORCH_SHIM): examples/libtorch/shim.cpp | peers-env
	$(call announce,CXX $<) $(CXX) -std=c++17 -fPIC $(WARNINGS) $(TORCH_FLAGS) $(SHARED) $< \
	    -ltorch_cpu -lc10 -o $@

.PHONY: test-debian-python example-module example-python example-libtorch
test-debian-python: module fixtures ## Run the Python bridge on Debian's python3-numpy
	@$(BUSTED) spec/peers/exchange/debian.lua

example-module: module $(CANVAS_MODULE) ## Paint on a C module's memory through __dlpack
	@$(RUN_LUA) -e 'package.cpath = "$(dir $(CANVAS_MODULE))?.so;" .. package.cpath' \
	    examples/module/paint.lua

example-python: module peers-env ## Share a tensor with NumPy and PyTorch
	@$(RUN_LUA) examples/python/round_trip.lua '$(PEERS_ENV)/bin/python'

example-libtorch: module $(TORCH_SHIM) ## Call libtorch through DLPack, with no Python
	@$(RUN_LUA) examples/libtorch/pool.lua '$(CURDIR)/$(TORCH_SHIM)'

ci-debian-python:
	$(MAKE) test-debian-python

ci-exchange-examples:
	$(MAKE) example-module LUA=lua5.4 WERROR=1
	$(MAKE) example-python example-libtorch WERROR=1

ci-dlpack-abi: module $(OFFICIAL_DLPACK)
	$(COMPILE) -Werror -I$(OFFICIAL_DLPACK) tools/check/dlpack.c -o $(VARIANT_DIR)/check-dlpack
	$(VARIANT_DIR)/check-dlpack > $(VARIANT_DIR)/dlpack-layout
	$(RUN_LUA) tools/check/dlpack.lua < $(VARIANT_DIR)/dlpack-layout

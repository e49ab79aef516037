# moontensor.onnx, built beside the module, where `make run` and the specs find it.
# ONNXRUNTIME_DIR=folder builds it against another ONNX Runtime than the models environment's.

ONNX_SOURCE := $(if $(ONNXRUNTIME_DIR),,models-env)
ONNXRUNTIME_DIR ?= $(MODELS_ENV)
# The official archives, most package managers and conda-forge each put the header elsewhere.
ONNX_FLAGS = $(foreach folder,include include/onnxruntime include/onnxruntime/core/session, \
    -idirafter $(ONNXRUNTIME_DIR)/$(folder)) -DONNXRUNTIME_LIBDIR=\"$(ONNXRUNTIME_DIR)/lib\"
ONNX_MODULE := $(LUA_DIR)/moontensor/onnx.so

.PHONY: onnx
onnx: module $(ONNX_MODULE) ## Build moontensor.onnx (ONNXRUNTIME_DIR=folder for your own engine)

$(LUA_DIR)/onnx-flags: FORCE | $(ONNX_SOURCE)
	$(call remember,$(ONNXRUNTIME_DIR) $(LDFLAGS))

$(ONNX_MODULE): $(wildcard companions/onnx/*.[ch] src/*.h) $(LUA_DIR)/flags $(LUA_DIR)/onnx-flags
	$(call announce,CC companions/onnx ($(LUA))) $(COMPILE) $(LUA_CFLAGS) $(ONNX_FLAGS) $(SHARED) \
	    $(LDFLAGS) $(filter %.c,$^) $(LIBRARIES) -o $@

test-models: onnx

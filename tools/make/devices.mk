# The checks that need a device's driver. PoCL is an OpenCL driver that runs on the CPU.

CI_PACKAGES += pocl-opencl-icd ocl-icd-libopencl1 opencl-c-headers
CI_STEPS += devices

CUDA_INCLUDE ?= /usr/local/cuda/include
CHECK_DRIVERS = $(CC) -std=c11 -fsyntax-only -Isrc $(WARNINGS) -Werror tools/check-drivers.c

.PHONY: test-opencl test-cuda example-opencl
test-opencl: module fixtures ## Run the device specs on opencl:0
	$(CHECK_DRIVERS)
	@MOONTENSOR_TEST_DEVICE=opencl:0 $(BUSTED) $(filter-out %cuda_spec.lua,$(DEVICE_SPECS))

test-cuda: module fixtures ## Run the device specs on cuda:0 (needs cuda.h, and PyTorch in python3)
	$(CHECK_DRIVERS) -DCHECK_CUDA -isystem '$(CUDA_INCLUDE)'
	@MOONTENSOR_TEST_DEVICE=cuda:0 $(BUSTED) $(filter-out %opencl_spec.lua,$(DEVICE_SPECS))

example-opencl: module ## Run an OpenCL kernel of the example's own on a tensor
	@$(RUN_LUA) examples/opencl/invert.lua

ci-devices:
	$(MAKE) test-opencl example-opencl
	$(MAKE) test LUA=lua5.4 SPEC=spec/devices/transfer_spec.lua

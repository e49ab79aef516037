# The builds that spec/peers/blas_spec.lua tries. None of them becomes the system's default.

BLAS_BUILDS := libopenblas0-openmp libopenblas64-0-pthread liblapack3 liblapack64-3
CI_PACKAGES += $(BLAS_BUILDS)

.PHONY: blas-builds
blas-builds: setup
	@tools/setup/install-packages.sh $(BLAS_BUILDS)

test-peers: blas-builds

# The example that trains a network. Its specs are in spec/models and spec/mpi.

CI_PACKAGES += dataset-fashion-mnist

.PHONY: example-train
example-train: module $(if $(RANKS),mpi) ## Train on Fashion-MNIST (RANKS=2, ARGS='FOLDER STEPS')
	@mkdir -p build/fashion
	@$(if $(RANKS),$(call run_ranks,$(RANKS)),$(RUN_LUA)) examples/training/fashion.lua \
	    $(or $(ARGS),build/fashion)

# The differential test by itself, with its report. See spec/peers/README.md.

.PHONY: compare
compare: module peers-env ## Compare with NumPy and PyTorch (ONLY=family or function, SEED=, SCALE=)
	@$(TEST_ENV) $(LUA_ENV) PYTHONPATH=spec/peers '$(PEERS_ENV)/bin/python' -B -m differential

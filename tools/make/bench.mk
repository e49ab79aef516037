# The benchmark; bench/README.md describes its settings.

BENCH_FLAGS = --lua '$(LUA_COMMAND)' --row '$(value ROW)' $(if $(PEERS),--peers $(PEERS)) \
    $(if $(ROUNDS),--rounds $(ROUNDS)) $(if $(THREADS),--threads $(THREADS)) \
    $(if $(DTYPE),--dtype $(DTYPE)) $(if $(TABLE),--tables $(TABLE)) \
    $(if $(CLOCK),--clock $(CLOCK)) $(if $(MARKDOWN),--markdown '$(MARKDOWN)')

.PHONY: bench
bench: $(if $(ROCK),install-rock,module) peers-env ## Time moontensor beside its peers (TABLE=sweep, ROW=pattern, PEERS=numpy)
	@$(if $(ROCK),$(ROCK_ENV),$(LUA_ENV)) '$(PEERS_ENV)/bin/python' bench/run.py $(BENCH_FLAGS)

# The moontensor command, and the pages and definitions that are made from the reference entries.

CI_PACKAGES += libedit-dev tmux
CI_STEPS += docs libedit-abi terminal

WRITE_DOCS = $(RUN_LUA) tools/generate/write-docs.lua $(1) $(sort $(wildcard lua/moontensor/help/reference/*.lua))

CONTENTS := lua/moontensor/support/contents.lua
WRITE_CONTENTS = $(RUN_LUA) tools/generate/write-contents.lua $(sort $(shell grep -rlE 'define.\{|define.declaration' lua))

.PHONY: repl docs test-terminal
repl: module ## Start the moontensor command from the build (ARGS=...)
	@$(RUN_LUA) bin/moontensor $(ARGS)

docs: module ## Write the list of Lua parts, the reference and the editor definitions
	@$(WRITE_CONTENTS) > build/contents.lua && mv build/contents.lua $(CONTENTS)
	@$(call WRITE_DOCS)

# The file is not named as a spec is, so that `make test` needs neither tmux nor libedit.
test-terminal: module ## Drive the prompt in tmux; needs tmux and libedit
	@$(BUSTED) spec/explore/in_tmux.lua

bench: export MOONTENSOR_BENCH_LUA = $(LUA_COMMAND)

ci-docs: module
	$(WRITE_CONTENTS) | diff $(CONTENTS) - || { echo 'Run `make docs`.'; exit 1; }
	$(call WRITE_DOCS,--check)

ci-libedit-abi:
	$(CC) $(CHECK_SYNTAX) tools/check/libedit.c

ci-terminal:
	$(MAKE) test-terminal
	$(MAKE) test-terminal LUA=lua5.4

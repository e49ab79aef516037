# Formatters and linters. FILES="..." chooses files; the default is all of them.

CI_PACKAGES += clang-format clang-tidy lua-check shellcheck

LINTERS := clang-format includes stylua luacheck luals ruff ruff-format mypy shellcheck clang-tidy
LINT = TOOLS_BIN='$(TOOLS_ENV)/bin' TIDY_FLAGS='-std=c11 -Isrc $(WARNINGS) $(LUA_CFLAGS) $(COMPANION_CFLAGS)' \
    LINTERS='$(LINTERS)' tools/check/lint.sh

.PHONY: lint format
lint: tools-env ## Run the linters (FILES="..." for some files, LINTERS="..." for some linters)
	@$(LINT) check $(FILES)

format: tools-env ## Lay out C, Lua and Python sources (FILES="..." for some)
	@$(LINT) format $(FILES)

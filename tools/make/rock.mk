# The rock.

CI_PACKAGES += luarocks git zip unzip

ROCKSPEC := rockspec/moontensor-$(VERSION)-1.rockspec
ROCK_DIR := build/rock
ROCK_TREE := $(CURDIR)/$(ROCK_DIR)/tree
# LuaRocks treats LuaJIT as Lua 5.1.
ROCK_LUA := $(if $(filter luajit%,$(notdir $(LUA))),5.1,$(patsubst lua%,%,$(notdir $(LUA))))
ROCK_SHARE := $(ROCK_TREE)/share/lua/$(ROCK_LUA)
ROCK_ENV := LUA_PATH='$(ROCK_SHARE)/?.lua;$(ROCK_SHARE)/?/init.lua' \
    LUA_CPATH='$(ROCK_TREE)/lib/lua/$(ROCK_LUA)/?.so'

.PHONY: rockspec rock install-rock
rockspec: ## Update the rockspec's version, and its lists of sources and modules
	rm -f $(filter-out $(ROCKSPEC),$(wildcard rockspec/*.rockspec))
	tools/generate/write-rockspec.sh > $(ROCKSPEC)

rock: ## Pack the last commit as a source rock, in build/rock/
	@mkdir -p $(ROCK_DIR)
	tools/generate/write-rockspec.sh 'git+file://$(CURDIR)' > $(ROCK_DIR)/$(notdir $(ROCKSPEC))
	cd $(ROCK_DIR) && luarocks pack $(notdir $(ROCKSPEC))

# From a copy, since LuaRocks leaves its objects beside the sources.
install-rock: ## Install the rock into build/rock/tree
	@rm -rf $(ROCK_DIR)/source && mkdir -p $(ROCK_DIR)/source
	@cp -r src lua bin $(ROCK_DIR)/source
	@tools/generate/write-rockspec.sh > $(ROCK_DIR)/source/$(notdir $(ROCKSPEC))
	cd $(ROCK_DIR)/source && luarocks --lua-version $(ROCK_LUA) --tree '$(ROCK_TREE)' make

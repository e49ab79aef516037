# libmoontensor, for programs that host Lua: the module's objects with the Lua parts inside.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include

comma := ,
VERSION := $(shell tools/generate/version.sh)
SONAME := libmoontensor.so.0
NAME_LIBRARY := -Wl,$(if $(filter Darwin,$(shell uname -s)),-install_name$(comma)@rpath/,-soname$(comma))$(SONAME)
SHARED_LIBRARY := $(LUA_DIR)/$(SONAME)
STATIC_LIBRARY := $(LUA_DIR)/libmoontensor.a

LUA_PARTS := $(sort $(shell find lua -name '*.lua'))
EMBEDDED_SOURCES := $(LUA_DIR)/embedded_sources
LIBRARY_OBJECTS := $(SHARED_OBJECTS) $(BINDING_OBJECTS) $(EMBEDDED_SOURCES).o

.PHONY: library install uninstall
library: $(SHARED_LIBRARY) $(STATIC_LIBRARY) ## Build libmoontensor, shared and static

$(LUA_DIR)/parts: FORCE
	$(call remember,$(LUA_PARTS))

$(EMBEDDED_SOURCES).c: tools/generate/embed-lua.sh $(LUA_PARTS) $(LUA_DIR)/parts
	$(call announce,EMBED lua/) tools/generate/embed-lua.sh $(LUA_PARTS) > $@

$(EMBEDDED_SOURCES).o: $(EMBEDDED_SOURCES).c $(LUA_DIR)/flags $(wildcard src/*.h)
	$(call announce,CC $<) $(COMPILE) $(LUA_CFLAGS) -c $< -o $@

$(SHARED_LIBRARY): $(LIBRARY_OBJECTS) $(LUA_DIR)/inputs
	$(call announce,LINK $@) $(COMPILE) $(SHARED) $(NAME_LIBRARY) $(LDFLAGS) \
	    $(LIBRARY_OBJECTS) $(LIBRARIES) -o $@

# One object with its internal names made local, so that they cannot collide with a host's.
$(STATIC_LIBRARY): $(LIBRARY_OBJECTS) $(LUA_DIR)/inputs
	$(call announce,ARCHIVE $@) $(LD) -r $(LIBRARY_OBJECTS) -o $(@:.a=.o)
	@objcopy --localize-hidden $(@:.a=.o) && rm -f $@ && $(AR) rcs $@ $(@:.a=.o)

install: library ## Install the headers, libmoontensor and moontensor.pc (PREFIX, DESTDIR, LUA)
	install -d '$(DESTDIR)$(INCLUDEDIR)' '$(DESTDIR)$(LIBDIR)/pkgconfig'
	install -m 644 src/moontensor.h src/moontensor_lua.h '$(DESTDIR)$(INCLUDEDIR)'
	install -m 644 $(SHARED_LIBRARY) $(STATIC_LIBRARY) '$(DESTDIR)$(LIBDIR)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libmoontensor.so'
	printf '%s\n' 'libdir=$(LIBDIR)' 'includedir=$(INCLUDEDIR)' '' 'Name: moontensor' \
	    'Description: Tensors for Lua' 'Version: $(VERSION)' 'Requires: $(notdir $(LUA))' \
	    'Cflags: -I$${includedir}' 'Libs: -L$${libdir} -lmoontensor' 'Libs.private: $(LIBRARIES)' \
	    > '$(DESTDIR)$(LIBDIR)/pkgconfig/moontensor.pc'

uninstall: ## Remove what `make install` installed
	rm -f $(foreach file,moontensor.h moontensor_lua.h,'$(DESTDIR)$(INCLUDEDIR)/$(file)') \
	    $(foreach file,$(SONAME) libmoontensor.so libmoontensor.a pkgconfig/moontensor.pc, \
	    '$(DESTDIR)$(LIBDIR)/$(file)')

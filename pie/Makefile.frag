PREHEAT_ROOT = $(top_srcdir)/..
CARGO_TARGET_DIR ?= $(PREHEAT_ROOT)/target

# The sources are listed so that `sudo make install` finds the library fresh, and needs no Rust.
PREHEAT_SOURCES = $(addprefix $(PREHEAT_ROOT)/,Cargo.toml Cargo.lock build.rs) $(shell find $(PREHEAT_ROOT)/src -type f)

# From the root, where Cargo finds .cargo/config.toml.
$(phplibdir)/preheat.so: $(PREHEAT_SOURCES) Makefile
	cd $(PREHEAT_ROOT) && $(CARGO_ENVIRONMENT) $(CARGO) build --locked --profile $(PHP_CARGO_PROFILE) \
		--target-dir $(abspath $(CARGO_TARGET_DIR))
	mkdir -p $(@D)
	cp $(CARGO_TARGET_DIR)/$(CARGO_PROFILE_FOLDER)/libpreheat.so $@

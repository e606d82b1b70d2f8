# Each target installs the Debian packages that it lacks (scripts/packages.txt), and says so first.
# SETUP=no leaves the machine alone. docs/development.md has the other variables.

PHP ?= php
MAGO_VERSION := 1.29.0
RELEASE := target/release/libpreheat.so
NEED := scripts/install-packages
HAS_MAGO := mago --version 2>/dev/null | grep -qF $(MAGO_VERSION)
LINT_RUST := cargo fmt --check && cargo clippy --locked --all-targets -- -D warnings
LINT_PHP := mago format --check && mago lint --minimum-fail-level warning && mago --config php/mago.toml analyze

.PHONY: build install package check test lint format demo bench chaos fuzz valgrind autoload mago

build: autoload
	@$(NEED) build
	cargo build --release --locked

install: build
	@scripts/install-extension $(RELEASE)

package: build
	@$(NEED) package
	@PHP=$(PHP) scripts/package $(RELEASE) target/package

# The loop after an edit: the dev build, the linters, and all tests but those in tests/slow.txt.
check: autoload
	@$(NEED) build test
	$(LINT_RUST)
	@if $(HAS_MAGO); then set -x; $(LINT_PHP); else \
		echo "mago $(MAGO_VERSION) is not installed, so the PHP is not linted. 'make lint' installs it."; fi
	@$(PHP) tests/run --quick $(TESTS)

# On the release build: a mistake in unsafe code may show only once it is optimised.
test: build
	@$(NEED) build test
	@$(PHP) tests/run --library=$(RELEASE) $(TESTS)

valgrind: build
	@$(NEED) build test valgrind
	@$(PHP) tests/run --library=$(RELEASE) --valgrind $(TESTS)

lint: mago
	@$(NEED) build test
	$(LINT_RUST)
	$(LINT_PHP)

format: mago
	cargo fmt
	mago format

demo: build
	@$(NEED) demo
	@$(PHP) scripts/with-extension $(RELEASE) examples/demo/run.php $(TRACE)

bench: build
	@$(NEED) bench
	@scripts/unpack-yac
	@$(PHP) scripts/with-extension $(RELEASE) benches/run.php $(CASES)

chaos: build
	@$(NEED) test
	@$(PHP) scripts/with-extension $(RELEASE) tests/chaos/run.php $(CHAOS)

fuzz: build
	@$(NEED) test
	@$(PHP) scripts/with-extension $(RELEASE) tests/fuzz/run.php $(FUZZ)

# An autoloader that Composer has written is left as it is.
autoload:
	@test -d php/vendor/composer || { mkdir -p php/vendor && cp scripts/autoload.php php/vendor; }

mago:
	@$(HAS_MAGO) || { \
		echo "Installing mago $(MAGO_VERSION), the PHP formatter and linter, with cargo. This takes several minutes."; \
		$(NEED) build && CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_OPT_LEVEL=1 \
			cargo install mago --version $(MAGO_VERSION) --locked; }

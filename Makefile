export TOOLS := $(CURDIR)/target/tools
REPORTERS := src-tauri/crates/toolchains/src/javascript
SHIPPED_PYTHON := src-tauri/crates/toolchains/src/python scripts demo tests/benchmarks tests/integration/intake tests/integration/team tests/integration/models tests/window

ifeq ($(shell uname),Darwin)
BUNDLES := dmg
# Homebrew keeps these off the PATH, and the tests need them.
BREWED := $(shell brew --prefix 2>/dev/null)/opt
check test: export PATH := $(BREWED)/coreutils/libexec/gnubin:$(BREWED)/findutils/libexec/gnubin:$(BREWED)/gnu-sed/libexec/gnubin:$(BREWED)/openjdk/bin:$(PATH)
else
BUNDLES := deb
endif

.PHONY: run check check-macos test test-window test-others lint tools build package bench screenshots

## Repairs a sample project, and opens the window on it.
run: build
	@scripts/apparmor
	target/debug/darner demo
	@if [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ] || [ "$$(uname)" = Darwin ]; then \
		target/debug/darner-desktop; \
	else \
		echo "There is no display, so the window stays closed. target/debug/darner queue lists the patches."; \
	fi

build:
	@scripts/system-packages run
	cargo build --locked --workspace

## Builds an archive of the command, and BUNDLES of the command and the window: deb, appimage or dmg.
package:
	@scripts/system-packages package
	cargo build --locked --release --workspace
	packaging/build "$${CARGO_TARGET_DIR:-target}/release" $(BUNDLES)

## Lints the code as it is compiled for a Mac. It needs no Mac.
check-macos:
	scripts/check-macos

## The quick part of `test`. A test whose name starts with `smoke_` is one real pass through a main flow.
check: tools
	@scripts/apparmor
	cargo test --locked --workspace --no-fail-fast --lib --bins --test '[!iw]*'
	npm --prefix ui test
	cargo test --locked --workspace --no-fail-fast --test integration --test window ::smoke_

## The window's tests take turns and mostly wait, so they run beside the others.
test: tools
	@scripts/apparmor
	cargo test --locked --workspace --no-run
	$(MAKE) --jobs=2 --keep-going test-window test-others

# Without MAKEFLAGS, the builds that tests start do not look for this make's job server.
# Two runs share the output, so a test says why it failed at once, and not at the end of its run.
test-window test-others: export RUST_TEST_NOCAPTURE := 1
test-window:
	MAKEFLAGS= cargo test --locked --workspace --test window

# The pattern takes every test program but `window`.
test-others:
	MAKEFLAGS= cargo test --locked --workspace --no-fail-fast --lib --bins --test '[!w]*'
	npm --prefix ui test

## Times proofs on BUGS, the demo and growth. Then the search, on PROJECTS or else on two that it fetches. Then the window.
bench:
	@scripts/system-packages test
	cargo build --locked --release --workspace --bins --examples
	python3 tests/benchmarks/speed.py target/release/darner $(BUGS)
	python3 tests/benchmarks/search.py target/release/darner $(PROJECTS)
	[ "$$(uname)" != Linux ] || python3 tests/benchmarks/window.py target/release

## Takes the README's pictures anew.
screenshots: tools
	cargo test --locked --workspace --test window --test integration -- --ignored gallery
	for screen in review insights; do cp target/screenshots/readme-$$screen-light.png docs/images/$$screen.png; done

lint: tools
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- --deny warnings
	python3 scripts/import_cycles.py
	@echo "Below the command line, only Mention and Remedy may name a command."
	! grep -rnE '`darner [a-z]' src-tauri/crates --include='*.rs' --exclude-dir=cli --exclude=mention.rs --exclude=remedy.rs | grep -v ': *//'
	$(TOOLS)/bin/actionlint -shellcheck= -pyflakes=
	npm --prefix ui run lint
	npm --prefix ui run typecheck
	ui/node_modules/.bin/eslint --max-warnings 0 --config ui/reporters/eslint.config.js $(REPORTERS)
	ui/node_modules/.bin/tsc --project ui/reporters
	$(TOOLS)/venv/bin/ruff check $(SHIPPED_PYTHON)
	$(TOOLS)/venv/bin/ruff format --check $(SHIPPED_PYTHON)
	$(TOOLS)/venv/bin/mypy --strict src-tauri/crates/toolchains/src/python scripts demo/lending tests/benchmarks

tools: ui/node_modules/.package-lock.json
	@scripts/system-packages test
	@mkdir -p "$(TOOLS)/bin"
	@for script in tests/tools/*.sh; do echo "$$script"; sh "$$script" || exit; done

ui/node_modules/.package-lock.json: ui/package-lock.json
	npm --prefix ui ci --no-audit --no-fund

# `make run` and `make test` install what is missing, and say so first.

PATH := $(CURDIR)/target/node/bin:$(HOME)/.cargo/bin:$(PATH)
WILCO_MODELS ?= $(HOME)/.cache/wilco/models
export PATH WILCO_MODELS

# Through env, because some versions of make look a bare command up in their own PATH.
NPM := env npm --prefix web
PYTHON_TOOLS := target/python-tools/bin
WEB_SOURCES := $(shell find web -type f -not -path 'web/node_modules/*' -not -path 'web/dist/*' \
	-not -path 'web/e2e/*' -not -path 'web/test-results/*')
# Keeps the tests away from the developer's own data folder and git settings.
SCRATCH := WILCO_HOME=$(CURDIR)/target/scratch-home GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

.PHONY: run build dist test lint interop faults fuzz bench-soak bench-gate bench-control bench-brain bench-callback bench-memory wire fixtures build-tools test-tools

run: build
	target/release/wilco up $(ARGS)

build: build-tools web/dist/index.html
	cargo build --release --locked

# Flags such as target-cpu=native would tie the binary to this machine.
dist: build-tools web/dist/index.html
	env -u RUSTFLAGS -u CFLAGS -u CXXFLAGS cargo build --release --locked
	sh .ci/dist

test: lint
	cargo test --workspace --locked --no-run
	$(SCRATCH) target/debug/wilco models pull
	$(SCRATCH) cargo test --workspace --locked
	$(NPM) test
	$(NPM) run e2e

lint: test-tools web/dist/index.html $(PYTHON_TOOLS)/mypy
	$(PYTHON_TOOLS)/ruff format --check
	$(PYTHON_TOOLS)/ruff check
	$(PYTHON_TOOLS)/mypy --strict --cache-dir target/mypy-cache realtime/src/instrument/python .ci/licences.py
	python3 .ci/licences.py
	cargo fmt --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	$(NPM) run lint
	$(NPM) run typecheck

# Real outside programs, pinned, with no network but loopback.
interop: build-tools web/dist/index.html
	$(SCRATCH) sh realtime/interop/run.sh

# The fault suite with 200 kills; `make test` has 12.
faults: test-tools web/dist/index.html
	$(SCRATCH) WILCO_KILLS=200 cargo test --workspace --locked --test wilco faults::

# The fuzzers of `make test`, with many more cases.
TIMES ?= 100
fuzz: build-tools web/dist/index.html
	$(SCRATCH) WILCO_FUZZ_TIMES=$(TIMES) cargo test --workspace --locked fuzzed

# Ten minutes under load, and how soon a launch answers.
bench-soak: build
	$(SCRATCH) target/release/wilco models pull
	cargo bench --workspace --locked --bench soak

# How long an automatic ruling keeps an agent waiting.
bench-gate: build-tools web/dist/index.html
	cargo bench --workspace --locked --bench ruling

# An ask beside the real sayfirst daemon, and the memory of a long export.
bench-control: build-tools web/dist/index.html
	sh realtime/interop/sayfirst.sh
	cargo bench --workspace --locked --bench control

# What the brain adds before a model's request has left.
bench-brain: build-tools web/dist/index.html
	cargo bench --workspace --locked --bench brain

# How soon a settled task is heard.
bench-callback: build
	$(SCRATCH) target/release/wilco models pull
	cargo bench --workspace --locked --bench callback

# Today and a turn's context as memory grows, and the grounding of a large repository.
bench-memory: build-tools web/dist/index.html
	$(SCRATCH) cargo bench --workspace --locked --bench memory

wire:
	WILCO_WRITE_WIRE=1 cargo test --workspace --bins the_console_has_the_current_types

fixtures: build
	while IFS="$$(printf '\t')" read -r name text; do \
		$(SCRATCH) target/release/wilco speech say "$$text" --rate 16000 -o "audio-fixtures/$$name.wav" || exit; \
	done < audio-fixtures/clips.tsv

build-tools:
	@sh .ci/install-tools build

test-tools:
	@sh .ci/install-tools test

$(PYTHON_TOOLS)/mypy: .ci/python-tools.txt | test-tools
	@echo "Installing ruff and mypy into target/python-tools."
	python3 -m venv --clear target/python-tools
	$(PYTHON_TOOLS)/pip install --quiet --disable-pip-version-check -r $<

web/node_modules/.package-lock.json: web/package-lock.json | build-tools
	@echo "Installing the console's npm packages into web/node_modules."
	$(NPM) ci

web/dist/index.html: web/node_modules/.package-lock.json $(WEB_SOURCES)
	$(NPM) run build

# `make run` and `make test` install what is missing, and say so first.

# Every command goes through a shell, since Apple's make looks a bare one up in the PATH that it was started with.
SHELL := /usr/bin/env sh
PATH := $(CURDIR)/target/bin:$(CURDIR)/target/node/bin:$(HOME)/.cargo/bin:$(PATH)
WILCO_MODELS ?= $(HOME)/.cache/wilco/models
export PATH WILCO_MODELS

NPM := npm --prefix web
PYTHON_TOOLS := target/python-tools/bin
SHELL_TOOLS := target/shell-tools/bin
# Apple's make is 3.81, which lacks it.
OUTPUT_SYNC := $(if $(filter output-sync,$(.FEATURES)),--output-sync)
WEB_SOURCES := $(shell find web -type f -not -path 'web/node_modules/*' -not -path 'web/dist/*' \
	-not -path 'web/e2e/*' -not -path 'web/test-results/*' -not -name wire.ts -not -name '*.test.ts')
RUST_SOURCES := $(shell find realtime/src daemon brain pipeline -name '*.rs') Cargo.lock
# Most tests spend part of their time waiting for a daemon, so there are more of them at once than cores.
CARGO_TEST := cargo test --workspace --locked --lib --tests -- --test-threads $(shell echo $$((2 * $$(getconf _NPROCESSORS_ONLN))))
# Keeps the tests away from the developer's own data folder and git settings.
SCRATCH := WILCO_HOME="$(CURDIR)/target/scratch-home" GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

.PHONY: run build dist check test test-rust test-web test-browser test-install lint lint-rust lint-scripts lint-shell lint-macos interop browsers faults fuzz bench-soak bench-gate bench-hook bench-start bench-control bench-brain bench-dialog bench-peer test-parakeet bench-callback bench-memory wire fixtures build-tools test-tools browser-tools

run: build
	target/release/wilco up $(ARGS)

build: build-tools web/dist/index.html
	cargo build --release --locked

# Flags such as target-cpu=native would tie the binary to this machine.
dist: build-tools web/dist/index.html
	@sh .ci/install-tools dist
	env -u RUSTFLAGS -u CFLAGS -u CXXFLAGS cargo build --release --locked
	sh .ci/dist

# The quick loop. Its folder for speech models is empty, so a test that needs one must say so in its name.
check: lint-rust web/node_modules/.package-lock.json target/new-git/bin/git
	$(SCRATCH) WILCO_MODELS="$(CURDIR)/target/no-models" $(CARGO_TEST) --skip voice:: --skip with_speech
	$(NPM) test -- --no-isolate --pool threads

# Cargo runs one build at a time, so only what follows the builds runs side by side.
test: lint-rust lint-macos target/new-git/bin/git web/src/wire.ts $(WILCO_MODELS)/kokoro/af_heart.bin
	$(SCRATCH) target/debug/wilco models pull
	$(MAKE) --jobs 2 $(OUTPUT_SYNC) --no-print-directory test-browser test-rust lint-scripts lint-shell test-web test-install

test-rust:
	$(SCRATCH) $(CARGO_TEST)

# Parakeet against its reference. It downloads 2.5 GB.
test-parakeet: build-tools web/dist/index.html
	$(SCRATCH) cargo test --workspace --locked --test real_models -- --ignored

# Some mirrors of the hub lack Kokoro's voices. Its makers' package has the same files, and Wilco checks their hashes.
$(WILCO_MODELS)/kokoro/af_heart.bin: | test-tools
	mkdir -p $(@D) target/kokoro-js
	cd target/kokoro-js && npm pack --silent kokoro-js@1.2.1 && tar xzf kokoro-js-1.2.1.tgz
	for voice in $$(grep -o 'voices/[a-z_]*\.bin' pipeline/engines/src/models/catalog.toml); do \
		cp target/kokoro-js/package/$$voice $(@D) || exit; \
	done

test-web:
	$(NPM) test

test-browser:
	$(NPM) run e2e

test-install:
	python3 .ci/install_test.py

lint: lint-rust lint-scripts lint-shell lint-macos

lint-macos: test-tools web/dist/index.html
	sh .ci/check-macos

lint-rust: test-tools web/dist/index.html
	cargo fmt --check
	python3 .ci/layers.py
	cargo clippy --workspace --all-targets --test interop --locked -- -D warnings

lint-scripts: web/src/wire.ts $(PYTHON_TOOLS)/mypy
	$(PYTHON_TOOLS)/ruff format --check
	$(PYTHON_TOOLS)/ruff check
	$(PYTHON_TOOLS)/mypy --strict --cache-dir target/mypy-cache realtime/instrument/python .ci/*.py
	python3 .ci/licences.py
	$(NPM) run lint
	$(NPM) run typecheck

lint-shell: $(SHELL_TOOLS)/actionlint
	$(SHELL_TOOLS)/shellcheck --exclude=SC2016 --external-sources --source-path=SCRIPTDIR $$(git grep -l '^#!.*sh$$' -- .ci '*.sh' ':!*.py')
	$(SHELL_TOOLS)/actionlint -shellcheck $(SHELL_TOOLS)/shellcheck

# The console's types, from the binary's own description of its routes. Building the console does not need them.
web/src/wire.ts: web/dist/index.html $(RUST_SOURCES) | build-tools
	cargo test --workspace --locked --no-run
	target/debug/wilco openapi > target/openapi.json
	$(NPM) run wire

# Real outside programs, pinned, with no network but loopback.
interop: build-tools web/dist/index.html
	$(SCRATCH) sh realtime/interop/run.sh

# The call, a card and the review in Firefox and WebKit, with sound through a server of their own.
browsers: browser-tools web/dist/index.html target/firefox/bin/geckodriver
	cargo test --workspace --locked --no-run
	$(SCRATCH) target/debug/wilco models pull
	xvfb-run --auto-servernum --server-args='-screen 0 1280x1000x24' $(NPM) run browsers

# 10,000 simulated task lives and 200 real kills; `make test` has 500 and 12.
faults: test-tools web/dist/index.html
	WILCO_LIVES=10000 cargo test --workspace --locked --lib machine::simulation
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

# What a hook costs its agent, with the daemon up and down.
bench-hook: build-tools web/dist/index.html
	cargo bench --workspace --locked --bench hook

# From signing a task to the agent's first prompt.
REPOSITORIES ?= https://github.com/python-humanize/humanize https://github.com/sindresorhus/slugify
bench-start: build-tools web/dist/index.html
	WILCO_REPOSITORIES='$(REPOSITORIES)' cargo bench --workspace --locked --bench start

# An ask beside the real sayfirst daemon, and the memory of a long export.
bench-control: build-tools web/dist/index.html
	sh realtime/interop/sayfirst.sh
	cargo bench --workspace --locked --bench control

# How long understanding takes, and what the brain adds before a model's request has left.
bench-brain: build
	$(SCRATCH) target/release/wilco models pull
	cargo bench --workspace --locked --bench brain

# Natural turns with a real dialog model. It downloads 6 GB.
bench-dialog: build
	$(SCRATCH) target/release/wilco models pull
	$(SCRATCH) sh realtime/interop/dialog.sh

# Wilco beside Pipecat, on its defaults and tuned. CLIPS is a folder as `wilco bench` takes it.
bench-peer: build
	$(SCRATCH) target/release/wilco models pull
	sh realtime/interop/peer/run.sh "$(CLIPS)"

# How soon a settled task is heard.
bench-callback: build
	$(SCRATCH) target/release/wilco models pull
	cargo bench --workspace --locked --bench callback

# Today and a turn's context as memory grows, and the grounding of a large repository.
bench-memory: build-tools web/dist/index.html
	$(SCRATCH) cargo bench --workspace --locked --bench memory

wire: web/src/wire.ts

fixtures: build
	while IFS="$$(printf '\t')" read -r name text; do \
		$(SCRATCH) target/release/wilco speech say "$$text" --rate 16000 -o "audio-fixtures/$$name.wav" || exit; \
	done < audio-fixtures/clips.tsv

build-tools:
	@sh .ci/install-tools build

test-tools:
	@sh .ci/install-tools test

browser-tools:
	@sh .ci/install-tools browsers

$(SHELL_TOOLS)/actionlint: .ci/shell-tools.txt | test-tools
	@echo "Installing shellcheck and actionlint from conda-forge into target/shell-tools."
	micromamba create -y -q -p "$(CURDIR)/target/shell-tools" -c conda-forge -f $<
	touch $@

target/new-git/bin/git: | test-tools
	@echo "Installing a git that has reftables from conda-forge into target/new-git."
	micromamba create -y -q -p "$(CURDIR)/target/new-git" -c conda-forge git=2.56.0

target/firefox/bin/geckodriver: | browser-tools
	@echo "Installing geckodriver and an older Firefox from conda-forge into target/firefox."
	micromamba create -y -q -p "$(CURDIR)/target/firefox" -c conda-forge geckodriver=0.37.1 firefox=140.8.0esr

$(PYTHON_TOOLS)/mypy: .ci/python-tools.txt | test-tools
	@echo "Installing ruff and mypy into target/python-tools."
	python3 -m venv --clear target/python-tools
	$(PYTHON_TOOLS)/pip install --quiet --disable-pip-version-check -r $<

web/node_modules/.package-lock.json: web/package-lock.json | build-tools
	@echo "Installing the console's npm packages into web/node_modules."
	$(NPM) ci

web/dist/index.html: web/node_modules/.package-lock.json $(WEB_SOURCES)
	$(NPM) run build

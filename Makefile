PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check
COMPILED := .venv/compiled/bin
PARALLEL := --numprocesses auto --dist worksteal
TOOLS := bwrap chromium git openssl
EXTENDED_TOOLS := $(TOOLS) node npm g++ cmake javac rustc cargo go maven protoc protobuf-headers firefox-esr WebKitWebDriver Xvfb postgresql nginx curl

# Python's images set it, and then each of the tests' hundreds of processes compiles the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick test-all test-compiled test-install test-windows test-deploy test-oldest compiled bench check proto promises pins

demo: .venv/installed
	@scripts/install-tools --if-possible bwrap
	@$(BIN)/python scripts/demo.py

test: .venv/installed-dev
	@scripts/install-tools --if-possible $(TOOLS)
	$(BIN)/pytest $(PARALLEL) -m "not extended"

# Also other browsers and toolchains, PostgreSQL, Dask, nginx, long simulations and the benchmarks.
test-all: test
	@scripts/install-tools --if-possible $(EXTENDED_TOOLS)
	$(BIN)/pytest $(PARALLEL) -m extended

# For use while working: no sandbox, server or browser. tests/conftest.py marks the rest.
test-quick: .venv/installed-dev
	$(BIN)/pytest $(PARALLEL) -m "not slow"

# The same tests against a wheel. TESTS=tests runs all of them.
TESTS ?= tests/referee/rules tests/referee/protocol tests/referee/seats tests/sdk tests/test_compiled.py
test-compiled: compiled
	@scripts/install-tools --if-possible $(EXTENDED_TOOLS)
	DOS_COMPILE=1 $(COMPILED)/pytest $(PARALLEL) $(TESTS)

test-install: | $(BIN)/pip
	@scripts/install-tools bwrap gcc python-headers python3-venv
	$(PYTHON) scripts/check-install.py sdist

# Under Wine. It needs micromamba, for a Windows build of Python.
test-windows: .venv/installed-dev
	@scripts/install-tools --if-possible bwrap wine x86_64-w64-mingw32-gcc-posix
	$(BIN)/pytest tests/windows

# As root, on Debian 12, with micromamba. It boots two guests under QEMU.
test-deploy: .venv/installed-dev
	@scripts/install-tools qemu-system-x86_64 mmdebstrap buildah mke2fs
	$(BIN)/pytest --numprocesses 2 --dist loadfile tests/deploy

test-oldest: | $(BIN)/pip
	@scripts/install-tools --if-possible $(EXTENDED_TOOLS)
	$(PYTHON) -m venv --clear .venv/oldest
	sed -n '/^dependencies/,/^test/p' pyproject.toml | grep -o '"[^"]*>=[^";]*' | sed 's/^"//; s/\[.*\]//; s/>=/==/' > .venv/oldest/pins
	.venv/oldest/bin/python $(PIP) --constraint .venv/oldest/pins --editable '.[test]'
	.venv/oldest/bin/pytest $(PARALLEL)

compiled: | $(BIN)/pip
	@scripts/install-tools gcc python-headers
	$(PYTHON) -m venv .venv/compiled
	DOS_COMPILE=1 $(COMPILED)/python $(PIP) --constraint constraints.txt '.[test]'

bench: .venv/installed compiled
	@scripts/install-tools bwrap
	$(COMPILED)/python $(PIP) rlcard==1.2.0 open-spiel==2.0.2 chess
	$(COMPILED)/python -m benchmarks.speed --plain $(BIN)/python
	$(COMPILED)/python -m benchmarks.short_commands

check: .venv/installed-dev .venv/protoc/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports --no-cache
	$(BIN)/buf lint proto
	$(BIN)/buf breaking proto --against proto/baseline.binpb
	scripts/generate-proto --check

proto: .venv/protoc/installed
	scripts/generate-proto

# Run it for a release: notes what the manual and the .proto files now promise.
promises: .venv/installed-dev
	$(BIN)/buf build proto --exclude-source-info --output proto/baseline.binpb
	$(BIN)/python -m tests.promises.surface

# Takes the newest versions that pyproject.toml allows. Run it with Python 3.11.
# The last NumPy and SciPy for 3.11 have no wheels for 3.15, where pip would set about compiling them.
# optype, which SciPy's stubs need, would hold NumPy back too.
pins:
	rm -rf .venv
	: > constraints.txt
	$(MAKE) .venv/installed-dev
	$(BIN)/pip freeze --exclude-editable | sed -E '/^(numpy|optype|scipy)/s/$$/; python_version < "3.15"/' > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Name one: make PYTHON=python3.11")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/install-tools $$($(PYTHON) -c 'import sys; print("python3.%d-venv" % sys.version_info[1])')
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/python $(PIP) --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/python $(PIP) --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/installed

.venv/protoc/installed: | $(BIN)/pip
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info >= (3, 14) and "The code generator has wheels for Python 3.11 to 3.13. Name one: make $(MAKECMDGOALS) PYTHON=python3.13")'
	$(PYTHON) -m venv .venv/protoc
	.venv/protoc/bin/python $(PIP) grpcio-tools==1.71.0 mypy-protobuf==3.6.0
	@touch $@

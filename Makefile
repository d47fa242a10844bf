PYTHON ?= python3
NEWEST ?= $(PYTHON)
VENV ?= .venv
PY := $(VENV)/bin/python
LOWEST := $(VENV)/lowest
SUITE := -m pytest -q -n auto --maxprocesses 8
export PIP_DISABLE_PIP_VERSION_CHECK := 1
export PATH := $(abspath $(VENV))/bin:$(PATH)

E2E ?= $(patsubst ci/e2e-%.sh,%,$(wildcard ci/e2e-*.sh))
BENCH ?= $(patsubst ci/bench/%.py,%,$(wildcard ci/bench/*.py))

.PHONY: demo test lowest newest lint e2e bench fuzz windows environments

demo: $(VENV)/ready
	@$(PY) -m ci.tools.demo

test: $(VENV)/ready-dev
	$(PY) $(SUITE)

# The suite on the oldest release of each dependency that pyproject.toml allows.
lowest: $(LOWEST)/ready
	PATH="$(abspath $(LOWEST))/bin:$$PATH" $(LOWEST)/bin/python $(SUITE)

# Start-up relies on private modules of Python, so the hook and undo also run on another one: make newest NEWEST=python3.15
newest:
	$(NEWEST) -m venv --clear $(VENV)/newest
	$(VENV)/newest/bin/python -m pip install --quiet --editable '.[test]'
	$(VENV)/newest/bin/python $(SUITE) tests/test_architecture.py tests/test_failure.py tests/hosts tests/undo

lint: $(VENV)/ready-dev
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	$(PY) -m mypy --platform win32 --cache-dir .mypy_cache/win32
	$(PY) -m ci.tools.rule_reference --check
	$(PY) -m ci.tools.program_index --check

# One at a time, and all of them even if one fails. `make e2e E2E="guard codex"` picks some.
e2e: $(VENV)/ready-dev
	@failed=; for name in $(E2E); do echo "== $$name"; ci/e2e-$$name.sh || failed="$$failed $$name"; done; \
	[ -z "$$failed" ] || { echo "Failed:$$failed"; exit 1; }

bench: $(VENV)/ready-dev
	@failed=; for name in $(BENCH); do echo "== $$name"; $(PY) -m ci.bench.$$name || failed="$$failed $$name"; done; \
	[ -z "$$failed" ] || { echo "Missed a target:$$failed"; exit 1; }

fuzz: $(VENV)/ready-dev
	$(PY) -m pip install --quiet atheris
	for target in parser walk payloads store; do $(PY) -m ci.tools.fuzz $$target || exit 1; done

# The bed stays in BED, so only the first run builds it.
windows: export BED ?= $(abspath .cache/windows)
windows:
	ci/windows/build.sh
	ci/windows/run.sh -q -n 2 ci/windows/hosts.py
	ci/windows/run.sh -q -n 2 -rs tests

environments: $(VENV)/ready-dev $(LOWEST)/ready

$(VENV)/ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PY) -m pip install --quiet --editable .
	touch $@

$(VENV)/ready-dev: $(VENV)/ready
	$(PY) -m pip install --quiet --editable '.[dev]'
	touch $@

$(LOWEST)/ready: pyproject.toml
	$(PYTHON) -m venv $(LOWEST)
	sed -n '/^dependencies/,/^]/ s/.*"\(.*\)>=\(.*\)".*/\1==\2/p' $< >$(LOWEST)/pins.txt
	$(LOWEST)/bin/python -m pip install --quiet --requirement $(LOWEST)/pins.txt --editable '.[test]'
	touch $@

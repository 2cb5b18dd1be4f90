PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow test-engines snapshots check bench

demo: .venv/.installed
	$(BIN)/baserate demo

test: .venv/.installed-dev
	$(BIN)/pytest -q -n auto -m "not slow and not engines"

test-slow: .venv/.installed-dev
	$(BIN)/pytest -q -n auto -m "slow and not engines"

test-engines: .venv/.installed-dev
	$(BIN)/pytest -q -m engines -n 2 --dist loadgroup

snapshots: .venv/.installed-dev
	UPDATE_SNAPSHOTS=1 $(BIN)/pytest -q tests/test_snapshots.py

check: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: .venv/.installed-dev .venv/plain/.installed
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e ".[dev,postgresql,mysql,trino,s3,delta]"
	touch $@ .venv/.installed

# The benchmarks time an install like a user's. The tests need PyArrow, which pandas loads whenever it can.
.venv/plain/.installed: pyproject.toml
	$(PYTHON) -m venv .venv/plain
	.venv/plain/bin/pip install -q -e ".[postgresql,s3]"
	touch $@

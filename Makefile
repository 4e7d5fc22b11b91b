PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint schemas bench dev

demo: $(VENV)/.core
	$(BIN)/hostlib diff examples/before/orders.py examples/after/orders.py

test: $(VENV)/.test
	$(BIN)/python -m pytest --numprocesses auto

# The extras and the checkers. With them, `make test` skips less.
dev: $(VENV)/.dev

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: $(VENV)/.core
	$(BIN)/python -m hostlib.schemas schemas

bench: $(VENV)/.core
	$(BIN)/python -m benches

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(PIP) --editable .
	@$(BIN)/python -m compileall -q hostlib
	@touch $@

$(VENV)/.test $(VENV)/.dev: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(PIP) --editable '.[$*]'
	@touch $@ $(VENV)/.core $(VENV)/.test

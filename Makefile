PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export ORACLE_TOOLS ?= $(abspath $(VENV))/oracle
PEERS ?= $(abspath $(VENV))/peers
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint schemas bench peers oracle dev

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

# Beside difftastic, sem and GumTree, which it installs. SOURCES names git repositories.
peers: $(VENV)/.core
	benches/peers/install.sh '$(PEERS)'
	PATH='$(PEERS)/bin':"$$PATH" $(BIN)/python -m benches --only peers --only commits $(OPTIONS) $(SOURCES)

# Verdicts against each language's own parser, on real code. It installs them: see docs/oracle.md.
oracle: $(VENV)/.oracle
	$(if $(SOURCES),,$(error name some repositories or folders: make oracle SOURCES="..."))
	benches/oracle/install.sh '$(ORACLE_TOOLS)' all
	@status=0; export HOSTLIB_GRAMMARS='$(ORACLE_TOOLS)/harn/grammars'; \
	for edits in whitespace comments style; do \
		$(BIN)/python -m benches.oracle --edits $$edits --hide-noise $(OPTIONS) $(SOURCES) || status=1; \
	done; \
	$(BIN)/python -m benches.oracle.formatters $(OPTIONS) $(SOURCES) || status=1; \
	exit $$status

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(PIP) --editable .
	@$(BIN)/python -m compileall -q hostlib
	@touch $@

$(VENV)/.oracle: pyproject.toml | $(BIN)/python
	$(PIP) --editable '.[oracle]'
	@touch $@ $(VENV)/.core

$(VENV)/.test $(VENV)/.dev: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(PIP) --editable '.[$*]'
	@touch $@ $(VENV)/.core $(VENV)/.test

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export ORACLE_TOOLS ?= $(abspath $(VENV))/oracle
HOSTS ?= $(abspath $(VENV))/hosts
PEERS ?= $(abspath $(VENV))/peers
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test test-hosts test-pins hosts vsix lint-vscode lint schemas bench peers oracle dev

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

lint-vscode: editors/vscode/node_modules
	npm --prefix editors/vscode run --silent lint

vsix: editors/vscode/node_modules
	npm --prefix editors/vscode run --silent package

editors/vscode/node_modules: editors/vscode/package.json
	cd editors/vscode && npm install --no-audit --no-fund --loglevel=error
	@touch $@

hosts: dev
	tests/hosts/install.sh '$(HOSTS)'
	$(PIP) playwright ./examples/harn/grammar

# The tests again, with the oldest release of each dependency that pyproject.toml allows.
test-pins: | $(BIN)/python
	$(PIP) uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(VENV)/lowest
	$(BIN)/uv pip install --quiet --python $(VENV)/lowest --resolution lowest-direct --editable '.[mcp,lsp,test,oracle]'
	$(VENV)/lowest/bin/python -m pytest --numprocesses auto

# Against real harn, code-server, Neovim and reviewdog.
test-hosts: hosts
	PATH='$(HOSTS)/bin':"$$PATH" HOSTLIB_REQUIRE_HOSTS=1 $(BIN)/python -m pytest tests/hosts benches/tests/test_harn.py

schemas: $(VENV)/.core
	$(BIN)/python -m hostlib.schemas schemas

bench: $(VENV)/.core
	$(BIN)/python -m benches

# Beside difftastic, sem and GumTree, which it installs. SOURCES names git repositories.
peers: $(VENV)/.core
	benches/peers/install.sh '$(PEERS)'
	PATH='$(PEERS)/bin':"$$PATH" $(BIN)/python -m benches --only peers --only commits $(OPTIONS) $(SOURCES)

# Verdicts against each language's own parser, on real code. It installs them.
# See benches/oracle/README.md.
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

# Needs only Python 3.11 or later. `make test EXTRAS=full` also tests the browser and the models.
PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= dev
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e
WHEELS := MACOSX_DEPLOYMENT_TARGET=15.0 $(BIN)/uv pip compile --quiet pyproject.toml \
	-c constraints.txt --python-version 3.11 --only-binary :all: --python-platform

.PHONY: run test lint portable eval reference bundle

run: $(VENV)/.installed
	@$(BIN)/researchpack serve $(ARGS)

# Compiled first, or with PYTHONDONTWRITEBYTECODE each process that a test starts would do it.
# Tests wait for a third of their time, so three workers suit even two cores.
test: $(VENV)/.installed-$(EXTRAS)
	@$(BIN)/python -m compileall -q researchpack providers evals tests
	$(BIN)/python -m pytest -n 3 -rfEs $(ARGS)

lint: $(VENV)/.installed-full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict researchpack providers
	$(BIN)/lint-imports --no-logo

# What can be checked of macOS and Windows without running them.
portable: $(VENV)/.installed-full
	$(WHEELS) aarch64-apple-darwin >/dev/null
	$(WHEELS) x86_64-pc-windows-msvc >/dev/null
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin researchpack providers
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 researchpack providers

eval: $(VENV)/.installed-$(EXTRAS)
	@$(BIN)/python -m evals --mode offline

reference: $(VENV)/.installed
	$(BIN)/python docs/reference.py

# Needs Node.js, for the official tool that validates and packs it. The wheel is built from an
# sdist, so that nothing left in build/ gets in.
bundle: $(VENV)/.installed-$(EXTRAS)
	rm -rf dist/bundle
	$(BIN)/uv build --quiet --out-dir dist/bundle
	rm dist/bundle/*.tar.gz
	$(BIN)/python bundle/stage.py dist/bundle
	npx --yes @anthropic-ai/mcpb@2.1.2 pack dist/bundle dist/researchpack.mcpb

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

$(VENV)/.installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	@touch $@ $(VENV)/.installed

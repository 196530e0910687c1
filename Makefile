PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip --quiet --disable-pip-version-check
POWERSHELL := $(or $(shell command -v pwsh),.tools/powershell/bin/pwsh)
ACTIONLINT := $(or $(shell command -v actionlint),.tools/actionlint/bin/actionlint)

.PHONY: demo test lint e2e bench docs

demo: .venv/whydone.stamp
	@$(BIN)/python scripts/demo.py

test: .venv/dev.stamp
	$(BIN)/pytest --quiet --numprocesses auto --ignore tests/e2e

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Requires Linux, npm, Chromium, zsh and fish (.ci/run installs them), and micromamba or both actionlint and pwsh.
e2e: .venv/e2e.stamp .tools/clients/stamp $(ACTIONLINT) $(POWERSHELL)
	$(BIN)/pytest --quiet tests/e2e

bench: .venv/whydone.stamp .tools/bench/competitor/bin/legendary
	$(PYTHON) -m venv .tools/bench/whydone
	.tools/bench/whydone/bin/python $(PIP) install .
	for suite in competitor lower-bounds guard survey; do $(BIN)/python -m benchmarks.speed $$suite || exit; done

docs: .venv/whydone.stamp
	$(BIN)/python scripts/reference.py > docs/commands.md

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/whydone.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python $(PIP) install --editable .
	@touch $@

.venv/%.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python $(PIP) install --editable '.[$*]'
	@touch $@

.tools/clients/stamp: tests/e2e/package.json
	mkdir -p $(@D)
	cp $< $(@D)
	npm install --prefix $(@D) --no-audit --no-fund
	@touch $@

.tools/actionlint/bin/actionlint:
	@command -v micromamba >/dev/null || { echo "Neither actionlint nor micromamba is on PATH. Install one of them." >&2; exit 1; }
	micromamba create --yes --quiet --prefix "$(CURDIR)/.tools/actionlint" --channel conda-forge actionlint=1.7.12

.tools/powershell/bin/pwsh:
	@command -v micromamba >/dev/null || { echo "Neither pwsh nor micromamba is on PATH. Install one of them." >&2; exit 1; }
	micromamba create --yes --quiet --prefix "$(CURDIR)/.tools/powershell" --channel conda-forge powershell=7.6.6

.tools/bench/competitor/bin/legendary:
	$(PYTHON) -m venv .tools/bench/competitor
	.tools/bench/competitor/bin/python $(PIP) install legendary-mcp==0.2.1

# Needs only Python 3.11 or newer, git and make (on Windows, in Git Bash). Everything is installed into .venv.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: demo test lint docs references

demo: .venv/installed
	rm -rf build/demo
	$(BIN)/planlock demo build/demo

test: .venv/installed-dev
	$(BIN)/pytest -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites what is generated: the reference pages, reports/ and the snapshots of the wording.
docs: .venv/installed-dev
	PLANLOCK_REWRITE=1 $(BIN)/pytest -n auto -m generated

# Needs R with afex, boot, car, clubSandwich, coin, emmeans, lme4, lmerTest, lmtest, MASS, mvtnorm, nlme, ordinal, pwr,
# sandwich and survival.
references:
	@cd tests/r && for script in $(filter-out common.R,$(notdir $(wildcard tests/r/*.R))); do \
		echo $$script; Rscript --vanilla $$script || exit 1; \
	done

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	$(BIN)/python -m compileall -q analyzer
	touch $@

.venv/installed-dev: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	$(BIN)/python -m compileall -q analyzer
	touch $@ .venv/installed

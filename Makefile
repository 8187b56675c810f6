PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
export PATH := $(CURDIR)/$(BIN):$(PATH)
# Hundreds of short processes would otherwise each compile pawl again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint guard generate bench

demo: $(READY)
	$(BIN)/python scripts/demo.py

test: $(READY)
	$(BIN)/pytest -q -n auto --dist loadfile --cov --cov-report=term:skip-covered --cov-report=json

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict hooks
	$(BIN)/lint-imports --no-cache

# pawl's own rules, from pawl.toml.
guard: $(READY)
	$(BIN)/pawl check --all
	$(BIN)/pawl generated-fresh --all

generate: $(READY)
	$(BIN)/pawl generated-fresh --all --fix

bench: $(READY)
	$(BIN)/python benchmarks/run.py $(ARGS)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

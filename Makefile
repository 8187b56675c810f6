PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
AGENTS_DIR ?= .venv/agents
AGENT_PACKAGES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @github/copilot@1.0.102 \
	@google/gemini-cli@0.72.0 opencode-ai@1.19.5
QUICK := text system git/test_repositories.py core/test_scope.py agent/test_denials.py \
	compact/test_codes.py checks/test_recipes.py checks/go_test_context/test_verdicts.py \
	checks/error_anchors/test_messages.py checks/coverage_ratchet/test_python.py \
	checks/doc_symbols/test_python.py
export PATH := $(CURDIR)/$(BIN):$(PATH)
# Hundreds of short processes would otherwise each compile pawl again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick test-agents lint guard generate bench

demo: $(READY)
	$(BIN)/python scripts/demo.py

test: $(READY)
	$(BIN)/pytest -q -n auto --dist loadfile --cov --cov-report=term:skip-covered --cov-report=json

# Some seconds' worth from each part, on another Python: make test-quick PYTHON=python3.13
test-quick: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(PYTHON) .venv/quick
	$(BIN)/uv pip install --quiet --python .venv/quick --editable . pytest pytest-xdist
	.venv/quick/bin/pytest -q -n auto $(addprefix tests/,$(QUICK))

# The real agents against a mock model, in a network namespace that has only loopback. Linux only.
test-agents: $(READY) $(AGENTS_DIR)/node_modules
	TEST_AGENT_MODULES=$(abspath $(AGENTS_DIR))/node_modules unshare --map-root-user --net \
		sh -c 'ip link set lo up && $(BIN)/pytest -q tests/agent/test_real_agents.py $(ARGS)'

$(AGENTS_DIR)/node_modules:
	npm install --ignore-scripts --no-audit --no-fund --prefix $(AGENTS_DIR) $(AGENT_PACKAGES)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict hooks
	$(BIN)/mypy --strict --platform win32 hooks
	$(BIN)/mypy --strict --platform darwin hooks
	$(BIN)/lint-imports --no-cache --no-logo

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
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]'
	touch $@

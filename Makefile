PYTHON ?= python3
BIN := .venv/bin
CLINICARE_TEST_MIMIC ?= ../shared/data/mimic-iv-demo
PEER ?= benchmarks/inspect_peer.py

.PHONY: demo test pytest lint full bench live cases

$(BIN)/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@

demo: $(BIN)/.installed
	$(BIN)/pytest --clinicare-agent=reference -n auto -q

lint: $(BIN)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# JUnit is validated against the xunit2 schema in pytest's source distribution.
.venv/sources: $(BIN)/.installed
	$(BIN)/python -m pip download --quiet --disable-pip-version-check --no-deps --no-binary pytest --dest $@ pytest
	touch $@

test: .venv/sources
	$(MAKE) --no-print-directory --jobs=2 lint pytest

pytest: .venv/sources
	$(BIN)/pytest -n auto --dist worksteal

full: test
	$(BIN)/pytest -n auto -m slow
	$(MAKE) bench

bench: $(BIN)/.installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[bench]"
	$(BIN)/python -m tests.mutations
	$(BIN)/python benchmarks/leaks.py
	$(BIN)/python benchmarks/realism.py $(CLINICARE_TEST_MIMIC)
	$(BIN)/python benchmarks/speed.py $(PEER)
	$(BIN)/python benchmarks/concurrency.py $(PEER)
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/gate.py
	$(BIN)/python benchmarks/report.py
	$(BIN)/python benchmarks/questions.py
	$(BIN)/python benchmarks/analysis.py $(PEER)
	$(BIN)/python benchmarks/screen.py
	$(BIN)/python benchmarks/importing.py $(CLINICARE_TEST_MIMIC)

# Needs llama.cpp's llama-server, on PATH or in CLINICARE_TEST_LLAMA_SERVER.
live: $(BIN)/.installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[live]"
	$(BIN)/pytest -m live -rsP tests/live

# Rewrites each scenario's cases.jsonl, after a change to its charts.
cases: $(BIN)/.installed
	for folder in $(dir $(wildcard cases/*/scenario.toml)); do \
		$(BIN)/clinicare cases list --scenario $$(basename $$folder) --jsonl > $$folder/cases.jsonl || exit 1; \
	done

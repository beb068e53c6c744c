PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/peg-skill run shop --record runs

# Tests that run against the wall clock need the cores to themselves, so they go second.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -rfEs $(PYTEST_FLAGS) -n auto --dist worksteal -m "not realtime"
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -rfEs $(PYTEST_FLAGS) -m realtime

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,realsense,cluster]"
	touch $@ .venv/installed

# Every target sets up what it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
BUILD_INPUTS := pyproject.toml $(shell find native specs opreg/codegen -type f -not -name '*.pyc')
C_FILES := $(shell find native examples benchmarks -name '*.[ch]')

.PHONY: demo classify test test-install lint bench generate

demo: .venv/built
	$(BIN)/python examples/demo.py $(if $(PHOTO),"$(PHOTO)")

classify: .venv/dev
	$(BIN)/python -m examples.classify $(if $(PHOTO),"$(PHOTO)")

test: .venv/dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4

# Builds opreg twice more, and installs it and the example plugin into clean environments.
test-install: .venv/dev
	$(BIN)/python -m pytest -m install

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)

bench: .venv/dev .venv/bench
	$(BIN)/python -m benchmarks $(OPTIONS)

generate: .venv/built
	$(BIN)/python docs/generate.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/built: $(BUILD_INPUTS) | $(BIN)/python
	$(PIP) --editable '.[all,demo]'
	touch $@

# These install one extra's packages without building opreg again.
.venv/dev .venv/lint .venv/bench: .venv/%: pyproject.toml | .venv/built
	$(PIP) $$($(BIN)/python -c 'import tomllib; print(*tomllib.load(open("$<", "rb"))["project"]["optional-dependencies"]["$*"])')
	touch $@

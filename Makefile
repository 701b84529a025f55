# Every target sets up what it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
BUILD_INPUTS := pyproject.toml $(shell find native specs opreg/codegen -type f -not -name '*.pyc')
C_FILES := $(shell find native examples benchmarks tests -name '*.[ch]')

.PHONY: demo classify test test-install sanitize lint bench generate

demo: .venv/built
	$(BIN)/python examples/demo.py $(if $(PHOTO),"$(PHOTO)")

classify: .venv/dev
	$(BIN)/python -m examples.classify $(if $(PHOTO),"$(PHOTO)")

test: .venv/dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# Builds opreg twice more, and installs it and the example plugin into clean environments.
test-install: .venv/dev
	$(BIN)/python -m pytest -m install

# A second build, in a folder of its own. Python itself is not instrumented, so the runtime is preloaded.
SANITIZED := build/sanitized
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
CALLS ?= 20000
sanitize: .venv/built
	CFLAGS="$(SANITIZE)" $(PIP) --no-deps --upgrade --target $(SANITIZED) . \
	  -Ccmake.define.OPREG_ISAS=baseline -Ccmake.define.OPREG_OPTIONS="-O1;-g1" -Cinstall.strip=false
	LD_PRELOAD=$$($(CC) -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
	  $(BIN)/python -S tests/sanitize/fuzz.py $(SANITIZED) $(CALLS) $(SEED)
	$(CC) -fsanitize=thread -g -O1 -Inative/include -Inative/runtime -o build/threads \
	  tests/sanitize/threads.c native/runtime/host.c native/runtime/pool.c -pthread
	setarch -R build/threads

lint: .venv/dev .venv/lint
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
	$(PIP) --editable '.[demo,onnx,tensorflow,testing]'
	touch $@

# These install one extra's packages without building opreg again.
.venv/dev .venv/lint .venv/bench: .venv/%: pyproject.toml | .venv/built
	$(PIP) $$($(BIN)/python -c 'import tomllib; print(*tomllib.load(open("$<", "rb"))["project"]["optional-dependencies"]["$*"])')
	touch $@

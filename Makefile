# Every target sets up what it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
# Bytecode is written as modules are imported, which most of a framework's never are.
PIP := $(BIN)/python -m pip install --quiet --no-compile
unexport PYTHONDONTWRITEBYTECODE
BUILD_INPUTS := pyproject.toml $(shell find native specs opreg/backends/cpu -type f -not -name '*.pyc')
C_FILES := $(shell find opreg native examples benchmarks tests \( -name '*.[ch]' -o -name '*.cpp' -o -name '*.hpp' \) \
  -not -path '*/format_*')
PARALLEL := --numprocesses auto --maxprocesses 4 --dist worksteal
KERNEL_TESTS := tests/conformance tests/ops/test_values.py tests/ops/test_against_twins.py tests/graph/test_passes.py \
  tests/bodies/test_operators.py

.PHONY: build demo classify rank test test-install test-pretrained sanitize sanitize-formulas fuzz soak portability lint bench generate

build: .venv/built

demo: .venv/built
	$(BIN)/python examples/demo.py $(if $(PHOTO),"$(PHOTO)")

classify: .venv/dev
	$(BIN)/python -m examples.classify $(if $(PHOTO),"$(PHOTO)")

rank: .venv/dev
	$(BIN)/python -m examples.rank_sentences $(if $(QUERY),"$(QUERY)")

test: .venv/dev
	$(BIN)/python -m pytest $(PARALLEL)

# Builds opreg twice more, and installs it and the example plugin into clean environments.
test-install: .venv/dev
	$(BIN)/python -m pytest -m install

# Downloads about 450 MB of models, and holds them against ONNX Runtime.
test-pretrained: .venv/dev
	$(BIN)/python -m pytest -m pretrained

# A second build, in an environment of its own, which finds the tests but not the checkout's opreg.
ISAS ?= baseline
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED := build/sanitized-$(lastword $(subst ;, ,$(ISAS)))
$(SANITIZED): $(BUILD_INPUTS) $(shell find opreg -name '*.py')
	$(PYTHON) -m venv $@
	CFLAGS="$(SANITIZERS)" $@/bin/pip install --quiet '.[testing]' pytest-xdist \
	  -Ccmake.define.OPREG_ISAS="$(ISAS)" -Ccmake.define.OPREG_OPTIONS="-O1;-g1" -Cinstall.strip=false \
	  -Cbuild-dir=$@/objects
	echo "$(CURDIR)" > $$(echo $@/lib/*/site-packages)/tests.pth
	touch $@

# Python itself is not instrumented, so the runtime is preloaded.
SANITIZING = LD_PRELOAD=$$($(CC) -print-file-name=libasan.so) \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:max_allocation_size_mb=1024 $(SANITIZED)/bin
sanitize: fuzz
	$(SANITIZING)/pytest $(PARALLEL) --quiet -o pythonpath= -k 'not checker_that_users_get' $(KERNEL_TESTS)
	$(CC) -fsanitize=thread -g -O1 -Inative/include -Inative/runtime -o build/threads \
	  tests/fuzz/threads.c native/runtime/host.c native/runtime/pool.c -pthread
	setarch -R build/threads

# PyTorch comes from the other environment, and the loops that fusion compiles are instrumented too.
sanitize-formulas: $(SANITIZED) .venv/dev
	PYTHONPATH=$$(echo .venv/lib/*/site-packages) CFLAGS="$(SANITIZERS)" $(SANITIZING)/pytest --quiet \
	  -o pythonpath= tests/bodies/test_random_formulas.py

CALLS ?= 10000
SEED ?= 0
fuzz: $(SANITIZED)
	CFLAGS="$(SANITIZERS)" $(SANITIZING)/python tests/fuzz/run.py --seed $(SEED) \
	  --calls $(CALLS) --kinds $$(($(CALLS) / 5)) --specs $$(($(CALLS) / 10)) --graphs $$(($(CALLS) / 100))

soak: .venv/dev
	$(BIN)/python -m pytest tests/test_process.py -k memory_stays_flat --calls 1000000

portability:
	tests/portability/native.sh python3.11 gcc oldest
	tests/portability/native.sh python3.12 clang
	tests/portability/native.sh python3.13 gcc
	tests/portability/aarch64.sh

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

# Prints a list from pyproject.toml.
LISTED = $$($(BIN)/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))$(1))')

# The build's tools stay installed, and its folder stays, so that the next one does only what is new.
.venv/installed: pyproject.toml | $(BIN)/python
	$(PIP) cmake ninja $(call LISTED,["build-system"]["requires"])
	PATH="$(CURDIR)/$(BIN):$$PATH" $(PIP) --no-build-isolation -Cbuild-dir=build/editable \
	  --editable '.[demo,onnx,tensorflow,testing]'
	touch $@

# Its date is that of the start, so that an edit during a build is not missed.
.venv/built: .venv/installed $(BUILD_INPUTS)
	touch $@.begun
	$(BIN)/cmake --log-level=WARNING build/editable
	$(BIN)/cmake --build build/editable
	$(BIN)/cmake --install build/editable --prefix .venv/lib/*/site-packages >/dev/null
	mv $@.begun $@

# These install one extra's packages.
.venv/dev .venv/lint .venv/bench: .venv/%: pyproject.toml | .venv/built
	$(PIP) $(call LISTED,["project"]["optional-dependencies"]["$*"])
	touch $@

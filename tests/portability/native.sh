#!/usr/bin/env bash
# Usage: native.sh PYTHON CC [oldest]
# Builds opreg with that Python and compiler, and runs the tests that need no framework. With
# `oldest`, each dependency is the oldest that pyproject.toml allows.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$1" -m venv venv
export CC=$2 SKBUILD_CMAKE_DEFINE=CMAKE_COMPILE_WARNING_AS_ERROR=ON
pins=$(sed -n 's/^dependencies = //p' "$root/pyproject.toml" | tr -d '][",' | tr '>' '=')
venv/bin/pip install --quiet "$root[testing]" pytest-xdist ${3:+$pins}

cp -r "$root/tests" "$root/specs" "$root/pyproject.toml" .
venv/bin/pytest --quiet --numprocesses auto --dist worksteal \
  -k 'not checker_that_users_get and not are_up_to_date' \
  tests/{conformance,runtime,shapes,spec,testing,compatibility/test_files.py} \
  tests/ops/test_{values,against_twins}.py tests/graph/test_passes.py \
  tests/test_{behaviour,builder,executor,functions,process,registry,workspace}.py

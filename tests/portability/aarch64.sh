#!/usr/bin/env bash
# Cross-compiles opreg for aarch64, and runs its kernels in Debian's arm64 Python under qemu-user.
# It needs Debian 12 with gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The arm64 packages are only unpacked here, not installed.
mkdir -p apt/{lists,archives}/partial system && touch apt/status
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
  -o Dir::State="$work/apt" -o Dir::State::status="$work/apt/status" -o Dir::Cache="$work/apt")
"${apt[@]}" update
"${apt[@]}" install --yes --download-only --no-install-recommends python3.11 libstdc++6
for package in apt/archives/*.deb; do dpkg-deb --extract "$package" system; done

python3.11 -m venv venv
venv/bin/pip install --quiet --target packages --only-binary :all: \
  --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
  cffi numpy pydantic sympy hypothesis pytest
CC=aarch64-linux-gnu-gcc SETUPTOOLS_EXT_SUFFIX=.cpython-311-aarch64-linux-gnu.so \
  venv/bin/pip install --quiet --target packages --no-deps "$root" \
  -Ccmake.define.CMAKE_SYSTEM_NAME=Linux -Ccmake.define.CMAKE_SYSTEM_PROCESSOR=aarch64 \
  -Ccmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON

cp -r "$root/tests" "$root/pyproject.toml" .
python=(env PYTHONPATH=packages qemu-aarch64 -L system system/usr/bin/python3.11)
"${python[@]}" -m pytest --quiet tests/conformance tests/ops/test_values.py tests/graph/test_passes.py
"${python[@]}" tests/fuzz/run.py --calls 5000

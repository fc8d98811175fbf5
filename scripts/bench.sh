#!/bin/sh
# Runs the benchmark, or the parts named. docs/performance.md gives the method.
set -eu
cd "$(dirname "$0")/.."
. scripts/common.sh

build -p codemode
build -p codemode-mcp
npm_packages tests
npm_packages tests/bench
node tests/bench/main.mjs "$@"

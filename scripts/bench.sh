#!/bin/sh
# Runs the benchmark, or the parts named. docs/performance.md gives the method.
set -eu
cd "$(dirname "$0")/.."
. scripts/common.sh

build -p codemode
build -p codemode-mcp
npm_packages tests
npm_packages tests/bench
case " $* " in
  '  ' | *' python '* | ' --chart '*)
    need python3 "install Python 3.11 or later, or name other parts than python."
    python3 -m venv tests/bench/.venv
    tests/bench/.venv/bin/pip install --quiet --disable-pip-version-check --requirement tests/bench/requirements.txt
    ;;
esac
node tests/bench/main.mjs "$@"

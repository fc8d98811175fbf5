#!/bin/sh
# Shows one task with and without the plugin, in the real Claude Code with a scripted model.
set -eu
cd "$(dirname "$0")/.."
. scripts/common.sh

build -p codemode
npm_packages tests
node tests/bench/demo.mjs

#!/bin/sh
# Runs 1,000 scripts, or as many as given, 16 at once, and kills some at random.
set -eu
cd "$(dirname "$0")/.."
. scripts/common.sh

build -p codemode
npm_packages tests
node tests/soak.mjs "$@"

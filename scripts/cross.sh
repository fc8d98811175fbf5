#!/bin/sh
# From Linux on x86-64, checks codemode for other machines. Installs what it needs in target/. Takes a long time.
#
#   scripts/cross.sh [macos] [arm64] [musl]
#
#   macos   builds the child for macOS on arm64, and lints the gateway too. Linking the gateway needs Apple's frameworks.
#   arm64   runs the child's tests for Linux on arm64 in an emulator, against the oldest glibc that releases support
#   musl    builds both binaries for Linux with musl, and runs the child's tests here, under its sandbox
set -eu
cd "$(dirname "$0")/.."
. scripts/common.sh

[ $# -gt 0 ] || set -- macos arm64 musl
for part; do
  case $part in macos | arm64 | musl) ;; *) fail "Usage: scripts/cross.sh [macos] [arm64] [musl]" ;; esac
done
[ "$(uname -sm)" = "Linux x86_64" ] || fail "This runs on Linux x86-64. On another machine, run scripts/test.sh itself."

cross=$PWD/target/cross
tools=$cross/tools
sysroot=$tools/aarch64-conda-linux-gnu/sysroot

step "Tools"
if [ ! -f "$tools/ready" ]; then
  need micromamba "it installs the compilers and the emulator."
  rm -rf "$tools"
  micromamba create --yes --quiet --prefix "$tools" --channel conda-forge rust=1.96.0 rust-src=1.96.0 \
    rust-std-aarch64-apple-darwin=1.96.0 qemu-execve-aarch64 "sysroot_linux-aarch64=$OLDEST_GLIBC" python
  touch "$tools/ready"
fi
PATH=$tools/bin:$PATH
zig_tools
export CARGO_TARGET_DIR="$cross" CARGO_INCREMENTAL=0

macos() {
  step "macOS on arm64"
  target=aarch64-apple-darwin
  cargo-zigbuild build --locked --target $target --package codemode
  cargo-zigbuild clippy --locked --target $target --workspace --exclude codemode-fuzz -- -D warnings
}

arm64() {
  step "Linux on arm64"
  target=aarch64-unknown-linux-gnu
  # conda-forge's standard library for this target is older than the project needs, so it is built from source.
  set -- -Z build-std --locked --target "$target.$OLDEST_GLIBC" --package codemode --package codemode-builtins \
    --package codemode-quickjs
  export RUSTC_BOOTSTRAP=1 QEMU_LD_PREFIX="$sysroot"
  # With the tests, or everything would be built a second time for them.
  cargo-zigbuild build "$@" --bins --tests
  # The tests of a crash start their own program again, which would happen outside the emulator.
  CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-execve-aarch64 cargo-zigbuild test "$@" --lib -- --skip confine::crash

  mkdir -p "$cross/emulated"
  printf '#!/bin/sh\nexec "%s" -L "%s" "%s" "$@"\n' "$tools/bin/qemu-execve-aarch64" "$sysroot" "$cross/$target/debug/codemode" \
    >"$cross/emulated/codemode"
  chmod +x "$cross/emulated/codemode"
  npm_packages tests
  # Most of the other files hold the child to a time limit, or give it more work than an emulator can do in time.
  CODEMODE_TEST_PROFILE=cross/emulated node --test --test-concurrency=2 --test-reporter=spec \
    tests/child/confinement.test.mjs tests/child/entry.test.mjs tests/child/errors.test.mjs
}

musl() {
  step "Linux with musl"
  target=x86_64-unknown-linux-musl
  # The tests get the turns and the journal from these, and look for them in target/debug.
  cargo build --locked --target-dir target --package codemode-host --examples
  # conda-forge has no standard library for this target, so it is built from source. Zig brings musl itself.
  set -- -Z build-std --locked --target $target --package codemode --package codemode-mcp
  export RUSTC_BOOTSTRAP=1 RUSTFLAGS="$MUSL_RUSTFLAGS -Clink-self-contained=no"
  cargo-zigbuild build "$@" --bins --tests
  cargo-zigbuild test "$@" --lib

  # Without a sandbox the tests of it would be skipped, and the rest would not show that it suits musl's system calls.
  "$cross/$target/debug/codemode" probe "$cross/bait" | grep -q '"seccomp": *true' || fail "The sandbox did not take hold."
  npm_packages tests
  CODEMODE_TEST_PROFILE=cross/$target/debug node --test --test-concurrency=2 --test-reporter=spec tests/child/*.test.mjs
}

for part; do ("$part"); done

#!/bin/sh
# Writes a release for this machine to dist/: the archive, its checksum and the installer.
#
#   CODEMODE_REPOSITORY   the repository's web address, which the installer will download from
#   CODEMODE_BINARIES     a folder that already holds codemode and codemode-mcp; else they are built
#   CODEMODE_GLIBC        on Linux, the oldest glibc that the binaries must run on
#   CODEMODE_LIBC         on Linux, musl for static binaries. Building them needs Rust's standard library for that target
set -eu

root=$(CDPATH='' cd -- "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/common.sh
. "$root/scripts/common.sh"

dist=$root/dist
repository=${CODEMODE_REPOSITORY:-}
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")
protocol=$(sed -n 's/^export const PROTOCOL_VERSION = //p' "$root/hooks/protocol.ts")
target=$(rustc -vV | sed -n 's/^host: //p')

[ -n "$target" ] || fail "rustc is needed to name the target."
need node "it gathers the third-party notices."
case ${CODEMODE_LIBC:-}:$target in
  :*) ;;
  musl:*-linux-*) target=${target%-*}-musl ;;
  *) fail "CODEMODE_LIBC can only be musl, and only on Linux." ;;
esac
name=codemode-$version-$target
case $repository in
  *[!A-Za-z0-9:/._~-]*) fail "CODEMODE_REPOSITORY is not a plain web address: $repository" ;;
  '' | http://* | https://*) ;;
  *) fail "CODEMODE_REPOSITORY must start with https://" ;;
esac

# Binaries that were handed in are held to a glibc only on request.
binaries=${CODEMODE_BINARIES:-}
glibc=${CODEMODE_GLIBC:-}
[ -n "$binaries" ] || glibc=${glibc:-$OLDEST_GLIBC}
case $glibc in '' | 2.[0-9][0-9]) ;; *) fail "CODEMODE_GLIBC must be a version such as $OLDEST_GLIBC." ;; esac

if [ -z "$binaries" ]; then
  cd "$root"
  binaries=${CARGO_TARGET_DIR:-$root/target}
  case $target in
    *-linux-gnu)
      zig_tools
      # On x86-64 Zig only links, since QuickJS is quicker from GCC than from Zig's Clang.
      export CC_x86_64_unknown_linux_gnu="${CC:-cc}"
      set -- cargo-zigbuild build --target "$target.$glibc"
      binaries=$binaries/$target/release
      ;;
    *-linux-musl)
      zig_tools
      export RUSTFLAGS="$MUSL_RUSTFLAGS"
      set -- cargo-zigbuild build --target "$target"
      binaries=$binaries/$target/release
      ;;
    *)
      set -- cargo build
      binaries=$binaries/release
      ;;
  esac
  # One at a time, or the plugin's binary would gain the features that the gateway turns on.
  for package in codemode codemode-mcp; do "$@" --release --locked --package "$package"; done
fi
for program in codemode codemode-mcp; do
  needed=$(LC_ALL=C grep -ao 'GLIBC_2\.[0-9]*' "$binaries/$program" | cut -d . -f 2 | sort -n | tail -n 1)
  [ -z "$needed" ] || [ "${target##*-}" != musl ] || fail "$binaries/$program needs glibc, so it is no musl build."
  oldest=${glibc:-$OLDEST_GLIBC}
  if [ "${needed:-0}" -gt "${oldest#2.}" ]; then
    problem="$binaries/$program needs glibc 2.$needed, so it will not run on $oldest."
    [ -z "$glibc" ] || fail "$problem"
    echo "warning: $problem" >&2
  fi
done
[ "$("$binaries/codemode" --version)" = "codemode $version (protocol $protocol)" ] ||
  fail "$binaries/codemode is not codemode $version (protocol $protocol)."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
mkdir -p "$work/$name/.claude-plugin" "$work/$name/prebuilt" "$dist"
cp "$root"/.claude-plugin/*.json "$work/$name/.claude-plugin/"
cp -R "$root/hooks" "$root/docs" "$root/README.md" "$root/CHANGELOG.md" "$root/LICENSE" "$work/$name/"
node "$root/scripts/notices.mjs" "$target" >"$work/$name/THIRD-PARTY-NOTICES.txt"
# Not bin/, which Claude Code would add to the PATH of every Bash call.
cp "$binaries/codemode" "$binaries/codemode-mcp" "$work/$name/prebuilt/"
sed -e "s|^REPOSITORY=''|REPOSITORY='${repository%/}'|" -e "s|^RELEASE=''|RELEASE='$version'|" \
  "$root/install.sh" >"$work/$name/install.sh"

# The variable keeps macOS from adding a ._ file beside each entry.
COPYFILE_DISABLE=1 tar -czf "$work/$name.tar.gz" -C "$work" "$name"
(
  cd "$work"
  if command -v sha256sum >/dev/null; then sha256sum "$name.tar.gz"; else shasum -a 256 "$name.tar.gz"; fi
) >"$work/$name.tar.gz.sha256"
mv -f "$work/$name.tar.gz" "$work/$name.tar.gz.sha256" "$work/$name/install.sh" "$dist/"
printf '%s\n' "$dist/$name.tar.gz"

#!/bin/sh
# Writes a release for this machine to dist/: the archive, its checksum and the installer.
#
#   CODEMODE_REPOSITORY   the repository's web address, which the installer will download from
#   CODEMODE_BINARIES     a folder that already holds codemode and codemode-mcp; else they are built
set -eu

fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

root=$(CDPATH='' cd -- "$(dirname "$0")/.." && pwd)
dist=$root/dist
repository=${CODEMODE_REPOSITORY:-}
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")
protocol=$(sed -n 's/^export const PROTOCOL_VERSION = //p' "$root/hooks/protocol.ts")
target=$(rustc -vV | sed -n 's/^host: //p')
name=codemode-$version-$target

[ -n "$target" ] || fail "rustc is needed to name the target."
case $repository in
  *[!A-Za-z0-9:/._~-]*) fail "CODEMODE_REPOSITORY is not a plain web address: $repository" ;;
  '' | http://* | https://*) ;;
  *) fail "CODEMODE_REPOSITORY must start with https://" ;;
esac

binaries=${CODEMODE_BINARIES:-}
if [ -z "$binaries" ]; then
  # One at a time, or the plugin's binary would gain the features that the gateway turns on.
  for package in codemode codemode-mcp; do
    cargo build --release --locked --manifest-path "$root/Cargo.toml" --package "$package"
  done
  binaries=${CARGO_TARGET_DIR:-$root/target}/release
fi
[ "$("$binaries/codemode" --version)" = "codemode $version (protocol $protocol)" ] ||
  fail "$binaries/codemode is not codemode $version (protocol $protocol)."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
mkdir -p "$work/$name/.claude-plugin" "$work/$name/prebuilt" "$dist"
cp "$root"/.claude-plugin/*.json "$work/$name/.claude-plugin/"
cp -R "$root/hooks" "$root/docs" "$root/README.md" "$root/LICENSE" "$work/$name/"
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

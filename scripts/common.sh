# shellcheck shell=sh
# Shared by the scripts in this folder, which run from the repository's root.

need() {
  command -v "$1" >/dev/null || {
    echo "$1 is needed: $2" >&2
    exit 1
  }
}

# Installs a folder's pinned packages, unless they are newer than its lock file.
npm_packages() {
  need npm "install Node.js 20 or later. Only development needs it."
  [ -n "$(find "$1/node_modules/.package-lock.json" -newer "$1/package-lock.json" 2>/dev/null)" ] ||
    (cd "$1" && npm ci --no-audit --no-fund)
}

build() {
  need cargo "install Rust 1.95 or later."
  cargo build --release --locked "$@"
}

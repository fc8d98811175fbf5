#!/bin/sh
# Installs, updates or removes the codemode plugin for Claude Code. See docs/install.md.
# The braces make the shell read the whole file first, so a download that is cut short runs nothing.
{
# zsh, the usual shell on macOS, splits words and sets $0 in its own way.
[ -z "${ZSH_VERSION:-}" ] || emulate sh
set -eu

# scripts/package.sh fills these in for the copy that a release publishes.
REPOSITORY=''
RELEASE=''

PLUGIN_ID=codemode@codemode
BUILD_TIME='about 6 minutes on two cores'

usage() {
  cat <<'USAGE'
Usage: sh install.sh                      install or update
       sh install.sh --uninstall          remove what it added
       sh install.sh --binary-only DATA   put this copy's binary in the plugin data folder DATA

  SCOPE             user (the default), project or local
  CODEMODE_SOURCE   a folder, a git URL, a release archive or its URL
USAGE
}

say() { printf '%s\n' "$*"; }
complain() { printf 'codemode: %s\n' "$*" >&2; }
fail() { complain "$@"; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

# Shows a command's output only if it fails.
quietly() { "$@" >"$work/output" 2>&1 || { cat "$work/output" >&2; return 1; }; }

# A shell holds its traps until a foreground command ends, so a slow one runs as a job.
interruptibly() {
  "$@" &
  job=$!
  wait "$job" || { job=''; return 1; }
  job=''
}

# --- One run at a time, and nothing left half done

# The start time tells a lock's owner from a later process with the same id.
process_mark() { say "$1 $(LC_ALL=C TZ=UTC ps -o lstart= -p "$1" 2>/dev/null || true)"; }

begin() {
  job='' undo='' waited='' misses=0
  until mkdir -p "$data" && ln -s "$(process_mark $$)" "$data/setup.lock" 2>/dev/null; do
    if ! owner=$(readlink "$data/setup.lock"); then
      # Once, it was released just now. Again and again, the folder cannot hold it.
      misses=$((misses + 1))
      [ "$misses" -lt 3 ] || fail "Cannot write to $data."
    elif kill -0 "${owner%% *}" 2>/dev/null && [ "$(process_mark "${owner%% *}")" = "$owner" ]; then
      [ -n "$waited" ] || say "Waiting for another setup to finish"
      waited=yes
      sleep 1
    else
      rm -rf "$data/setup.lock" "$data/work.${owner%% *}"
    fi
  done
  # Beside the binary's place, so that moving it there is one rename.
  work=$data/work.$$
  trap finish EXIT
  trap 'exit 1' HUP INT PIPE TERM
  mkdir -p "$work"
}

finish() {
  set +e
  trap '' HUP INT PIPE TERM
  [ -z "$job" ] || kill "$job" 2>/dev/null
  [ -z "$undo" ] || roll_back
  rm -rf "$work" "$data/setup.lock"
  rmdir "$data/bin" "$data" 2>/dev/null || true
}

# Each step adds its name to the front of $undo, so they are undone last first.
roll_back() {
  for step in $undo; do
    case $step in
      plugin) [ "$(count_installs)" = "$installs_before" ] || claude plugin uninstall "$PLUGIN_ID" --scope "$scope" --keep-data ;;
      marketplace) claude plugin marketplace remove codemode ;;
      files)
        rm -rf "$own/plugin"
        if mv "$own/plugin.old" "$own/plugin"; then claude plugin update "$PLUGIN_ID" --scope "$scope"; else rmdir "$own"; fi
        ;;
      binary) mv -f "$work/previous" "$installed" || rm -f "$installed" ;;
    esac >/dev/null 2>&1
  done
  say "Nothing was changed." >&2
}

# --- The source

# Where this fails the musl build serves, since it needs no library.
has_recent_glibc() {
  glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null) && say "$glibc" | awk -F . '{ exit $2 < 28 }'
}

# Prints the address of a version's archive for this machine.
release_url() {
  case $(uname -m) in
    arm64) processor=aarch64 ;;
    *) processor=$(uname -m) ;;
  esac
  case $(uname -s) in
    Darwin) system=apple-darwin ;;
    *) if has_recent_glibc; then system=unknown-linux-gnu; else system=unknown-linux-musl; fi ;;
  esac
  say "$1/releases/download/v$2/codemode-$2-$processor-$system.tar.gz"
}

download() {
  if has curl; then
    interruptibly curl -fsSL --connect-timeout 20 --speed-limit 1 --speed-time 60 -o "$2" "$1"
  elif has wget; then
    interruptibly wget -q -T 60 -t 2 -O "$2" "$1"
  else
    complain "A download needs curl or wget."
    return 1
  fi || { complain "Could not download $1"; return 1; }
}

verify() {
  if has sha256sum; then actual=$(sha256sum <"$1"); else actual=$(shasum -a 256 <"$1"); fi
  expected=$(awk '{ print $1; exit }' "$1.sha256")
  if [ -z "$expected" ] || [ "${actual%% *}" != "$expected" ]; then
    complain "$2 does not match its checksum."
    return 1
  fi
}

# Unpacks an archive, named by a path or a URL, into $work/release.
unpack() {
  archive=$1
  case $1 in
    *://*)
      say "Downloading $1"
      archive=$work/release.tar.gz
      { download "$1" "$archive" && download "$1.sha256" "$archive.sha256"; } || return 1
      ;;
  esac
  [ ! -f "$archive.sha256" ] || verify "$archive" "$1" || return 1
  mkdir "$work/release" || return 1
  tar -xzof - -C "$work/release" --strip-components 1 <"$archive" || { complain "Could not unpack $1"; return 1; }
}

is_plugin() { [ -f "$1/.claude-plugin/plugin.json" ] && [ -f "$1/hooks/protocol.ts" ]; }

# Prints the folder that this script is in. A piped script has none.
script_folder() {
  case $0 in
    *install.sh) is_plugin "$(dirname "$0")" && (CDPATH='' cd -- "$(dirname "$0")" && pwd) ;;
    *) return 1 ;;
  esac
}

# Sets $tree to a folder that holds the plugin, or to nothing if no source is known.
fetch_source() {
  source=${CODEMODE_SOURCE:-$(script_folder || true)}
  [ -n "$source" ] || [ -z "$REPOSITORY" ] || source=$(release_url "$REPOSITORY" "$RELEASE")
  tree=''
  case $source in
    '') return ;;
    *.tar.gz | *.tgz)
      case $source in *://*) ;; *) [ -f "$source" ] || fail "There is no archive at $source." ;; esac
      unpack "$source" || exit 1
      tree=$work/release
      ;;
    *://* | *@*:*) clone "$source" ;;
    *)
      [ -d "$source" ] || fail "CODEMODE_SOURCE is not a folder, a git URL or a .tar.gz archive: $source"
      tree=$(CDPATH='' cd -- "$source" && pwd)
      if [ -f "$tree/HEAD" ]; then clone "$tree"; else build_folder=$tree/target; fi
      ;;
  esac
  is_plugin "$tree" || fail "$source does not hold the codemode plugin."
}

clone() {
  has git || fail "A git URL needs git."
  say "Cloning $1"
  quietly git clone --depth 1 -- "$1" "$work/clone" || fail "Could not clone $1"
  tree=$work/clone
}

constant() { sed -n "s/^export const $1 = '\{0,1\}\([^']*\).*/\1/p" "$tree/hooks/$2"; }

read_versions() {
  version=$(constant VERSION protocol.ts)
  protocol=$(constant PROTOCOL_VERSION protocol.ts)
  installed=$data/bin/codemode-$version
}

# --- The binary

fits() { [ "$("$1" --version 2>/dev/null)" = "codemode $version (protocol $protocol)" ]; }

# Copies a binary to $work/codemode if it is the one that the plugin needs.
take() {
  [ -f "$1" ] || return 1
  # macOS kills a program that was written over one that it has run.
  rm -f "$work/codemode"
  cp "$1" "$work/codemode" && chmod 755 "$work/codemode" && fits "$work/codemode" && return
  complain "The binary that came with the source does not run here as codemode $version (protocol $protocol)."
  return 1
}

# Prints the web address of the repository that a marketplace was cloned from.
origin_of() {
  git config --file "$1/.git/config" remote.origin.url 2>/dev/null |
    sed -n -e 's|^[^/]*@\([^:/]*\):|https://\1/|' -e 's|^ssh://\([^/:]*\)[^/]*|https://\1|' \
      -e 's|://[^/]*@|://|' -e 's|/*$||' -e 's|\.git$||' -e '/^https\{0,1\}:/p'
}

take_release() {
  [ -n "$1" ] || return 1
  rm -rf "$work/release"
  prebuilt=$work/release/prebuilt
  unpack "$(release_url "$1" "$version")" && take "$prebuilt/codemode"
}

# Cargo reads settings from the folder it starts in, which must not be the user's project.
cargo_install() {
  cd "$tree" && PATH=$PATH:$work/built/bin exec cargo install --locked --path child --root "$work/built" \
    --target-dir "${CARGO_TARGET_DIR:-${build_folder:-$data/build}}" --color never
}

# Cargo names each crate as it starts on it, and then prints nothing for minutes while it optimises the whole.
build_with_progress() {
  cargo_install &
  job=$! seconds=0
  while kill -0 "$job" 2>/dev/null; do
    sleep 1
    seconds=$((seconds + 1))
    [ $((seconds % 30)) = 0 ] || continue
    # On a terminal, cargo's progress bar is on this line.
    [ ! -t 1 ] || printf '\033[K'
    printf 'Still building after %d:%02d. In all it takes %s.\n' $((seconds / 60)) $((seconds % 60)) "$BUILD_TIME"
  done
  wait "$job" || { job=''; return 1; }
  job=''
}

build() {
  [ -f "$tree/Cargo.toml" ] || fail "There is no binary for this machine, and no source to build one from. Install from a clone or a git URL."
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$tree/Cargo.toml")
  has cargo || fail "Building codemode needs Rust $rust or later, and cargo was not found. Get it from https://rustup.rs, or install from a release archive."
  has cc || fail "Building codemode needs a C compiler, and cc was not found. Install build-essential or gcc, or on macOS run: xcode-select --install"
  say "Building codemode $version with cargo. From nothing that takes $BUILD_TIME, and less on more."
  build_with_progress || fail "The build failed. It needs Rust $rust or later and a C compiler."
  take "$work/built/bin/codemode" || exit 1
  # Until now it let a build that was cut short carry on.
  rm -rf "$data/build"
}

# Leaves a working binary at $work/codemode. $1 is the repository whose release to try, if any.
get_binary() {
  take "$prebuilt/codemode" || take_release "$1" || build
  [ "$(say 'return 6 * 7' | "$work/codemode" run -)" = 42 ] || fail "The binary starts, but cannot run a script on this machine."
}

place_binary() {
  mkdir -p "$data/bin"
  mv -f "$work/codemode" "$installed"
}

# The version before stays, for sessions that are still open.
drop_old_binaries() {
  # shellcheck disable=SC2012 # Only ls sorts by age, and the names are ours.
  ls -t "$data/bin" | sed 1,2d | while read -r name; do
    [ "$data/bin/$name" = "$installed" ] || rm -f "$data/bin/$name"
  done
}

# --- Claude Code

need_claude() {
  case $scope in user | project | local) ;; *) fail "SCOPE must be user, project or local, not $scope." ;; esac
  has claude || fail "Claude Code was not found: no claude on PATH."
}

check_host() {
  host=$(claude --version) || fail "claude --version failed."
  oldest=$(constant OLDEST_CLAUDE_CODE claude-code/version.ts)
  [ "$(printf '%s\n' "$oldest" "${host%% *}" | sort -t . -k 1,1n -k 2,2n -k 3,3n | head -n 1)" = "$oldest" ] ||
    fail "codemode needs Claude Code $oldest or later, and this is ${host%% *}. Run: claude update"
}

# Prints the folder of the marketplace named codemode, if there is one.
marketplace_folder() {
  claude plugin marketplace list --json |
    sed -n '/"name": "codemode",/,/"installLocation"/s/.*"installLocation": "\(.*\)".*/\1/p' | sed 's/\\\(.\)/\1/g'
}

is_own() { [ "$1" = "$own/plugin" ] || { [ -d "$1" ] && [ "$(cd "$1" && pwd -P)" = "$(cd "$own/plugin" 2>/dev/null && pwd -P)" ]; }; }
count_installs() { claude plugin list --json | grep -c "\"id\": \"$PLUGIN_ID\"" || true; }
ask_claude() { claude --strict-mcp-config --no-session-persistence -p "$@"; }

# /cost never reaches the model, as /codemode would where the plugin is missing.
check_loads() {
  ask_claude /cost --output-format stream-json --verbose "$@" >"$work/started" || true
  grep -q '"mcp__codemode__codemode"' "$work/started" ||
    fail "Claude Code did not load the plugin's tool. See Troubleshooting in docs/install.md."
}

# Claude Code copies all of a folder marketplace, target/ included, so it is given the plugin's files alone.
place_files() {
  rm -rf "$own/plugin.new" "$own/plugin.old"
  mkdir -p "$work/plugin/.claude-plugin" "$work/plugin/prebuilt" "$own"
  cp "$tree"/.claude-plugin/*.json "$work/plugin/.claude-plugin/"
  cp -R "$tree/hooks" "$tree/install.sh" "$work/plugin/"
  [ ! -f "$tree/THIRD-PARTY-NOTICES.txt" ] || cp "$tree/LICENSE" "$tree/THIRD-PARTY-NOTICES.txt" "$work/plugin/"
  # /plugin uninstall empties the data folder, and a later /plugin install starts from this copy.
  cp "$installed" "$work/plugin/prebuilt/codemode"
  mv "$work/plugin" "$own/plugin.new"
  [ ! -d "$own/plugin" ] || mv "$own/plugin" "$own/plugin.old"
  undo="files $undo"
  mv "$own/plugin.new" "$own/plugin"
}

place_gateway() {
  if [ -f "$prebuilt/codemode-mcp" ]; then
    mkdir -p "$own"
    cp "$prebuilt/codemode-mcp" "$own/codemode-mcp.new"
    mv -f "$own/codemode-mcp.new" "$own/codemode-mcp"
    say "The gateway for other MCP clients is $own/codemode-mcp"
  elif [ -f "$own/codemode-mcp" ]; then
    say "The gateway at $own/codemode-mcp stays as it was: only a release archive updates it."
  else
    say "The gateway for other MCP clients comes with a release archive. To build it, run this in a clone: cargo install --locked --path gateway"
  fi
}

# --- The commands

install_plugin() {
  need_claude
  begin
  fetch_source
  prebuilt=${tree:-$work}/prebuilt
  marketplace=$(marketplace_folder)
  reused='' origin=''
  if [ -n "$marketplace" ] && ! is_own "$marketplace"; then
    say "Reusing your marketplace named codemode ($marketplace): the plugin comes from there."
    quietly claude plugin marketplace update codemode ||
      fail "That marketplace cannot be updated. To replace it, first run: claude plugin marketplace remove codemode"
    is_plugin "$marketplace" || fail "That marketplace does not hold this plugin. To replace it, first run: claude plugin marketplace remove codemode"
    reused=yes tree=$marketplace build_folder='' origin=$(origin_of "$marketplace")
  elif [ -z "$tree" ]; then
    fail "This installer does not know where codemode is. Set CODEMODE_SOURCE to a folder, a git URL, a release archive or its URL."
  elif [ -n "$marketplace" ]; then
    say "Reusing the marketplace named codemode from the last install."
  fi
  read_versions
  check_host
  # Someone else's marketplace only updates with a new version, so its binary need not change either.
  { [ -n "$reused" ] && fits "$installed" && take "$installed"; } || get_binary "$origin"
  # An update from someone else's marketplace cannot be undone, so it is tried first.
  [ -z "$reused" ] || (export CODEMODE_BIN="$work/codemode" && check_loads --plugin-dir "$tree")

  installs_before=$(count_installs)
  [ ! -f "$installed" ] || cp -p "$installed" "$work/previous"
  undo=binary
  place_binary
  [ -n "$reused" ] || place_files
  if [ -z "$marketplace" ]; then
    # In the user's settings at any scope: the path means nothing to others on a project.
    quietly claude plugin marketplace add "$own/plugin" || fail "Claude Code did not add the marketplace."
    undo="marketplace $undo"
  fi
  undo="plugin $undo"
  quietly claude plugin install "$PLUGIN_ID" --scope "$scope" || fail "Claude Code did not install the plugin."
  quietly claude plugin update "$PLUGIN_ID" --scope "$scope" || fail "Claude Code did not update the plugin."
  check_loads
  undo=''

  rm -rf "$own/plugin.old"
  drop_old_binaries
  say "Installed codemode $version at $scope scope. Its binary is $installed"
  place_gateway
  # What this finds lies in the user's settings, which going back would not mend.
  quietly ask_claude /codemode || fail "codemode is installed, but /codemode reports the problem above."
  say "Self-check passed. Start Claude Code, or run /reload-plugins in an open session."
}

uninstall_plugin() {
  need_claude
  begin
  marketplace=$(marketplace_folder)
  if [ "$(count_installs)" != 0 ]; then
    quietly claude plugin uninstall "$PLUGIN_ID" --scope "$scope" --keep-data ||
      fail "Nothing was removed. Set SCOPE as for the install, and run this in the same folder."
    if [ "$(count_installs)" != 0 ]; then
      say "Removed codemode from $scope scope. Its files stay, because another scope or project has it installed."
      return
    fi
  fi
  if is_own "$marketplace"; then
    quietly claude plugin marketplace remove codemode || fail "Claude Code did not remove the marketplace."
  elif [ -n "$marketplace" ]; then
    say "Your marketplace named codemode stays, because this installer did not add it."
  fi
  rm -rf "$own" "$data" "$plugins/cache/codemode/codemode"
  rmdir "$plugins/cache/codemode" 2>/dev/null || true
  say "Removed codemode."
}

# The plugin runs this when it starts without a binary.
install_binary() {
  tree=$(script_folder) || fail "--binary-only needs the install.sh in the plugin's folder."
  mkdir -p "$1" || fail "Cannot write to $1."
  data=$(CDPATH='' cd -- "$1" && pwd)
  read_versions
  begin
  if ! fits "$installed"; then
    # An installed copy is plugins/cache/MARKETPLACE/PLUGIN/VERSION, with no .git of its own.
    cached=${tree%/*/*}
    prebuilt=$tree/prebuilt
    get_binary "$(origin_of "${cached%/cache/*}/marketplaces/${cached##*/}")"
    place_binary
    drop_old_binaries
  fi
  say "The binary is $installed"
}

main() {
  case $(uname -s) in Linux | Darwin) ;; *) fail "codemode runs on Linux and macOS. On Windows, install it inside WSL." ;; esac
  scope=${SCOPE:-user}
  config=${CLAUDE_CONFIG_DIR:-$HOME/.claude}
  plugins=${CLAUDE_CODE_PLUGIN_CACHE_DIR:-$config/plugins}
  case $config in /*) ;; *) config=$PWD/$config ;; esac
  case $plugins in /*) ;; *) plugins=$PWD/$plugins ;; esac
  data=$plugins/data/codemode-codemode
  own=${config%/}/codemode
  build_folder=''
  case $#:${1:-} in
    0:) install_plugin ;;
    1:--uninstall) uninstall_plugin ;;
    2:--binary-only) install_binary "$2" ;;
    1:-h | 1:--help) usage ;;
    *) usage >&2; exit 2 ;;
  esac
}

main "$@" </dev/null
}

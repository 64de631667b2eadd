# shellcheck shell=sh

# Sets `node` to the first Node of 20.19 or later, preferring one that loads the SQLite addon of the ABI given, if any.
# A Node with Node-API 10 or later always qualifies, since it loads the prebuilt addon (src/project/store/sqlite.ts).
find_node() {
  node=
  wanted_abi=$1
  path_left=${PATH-}:
  while [ -n "$path_left" ]; do
    try_node "${path_left%%:*}/node" && return
    path_left=${path_left#*:}
  done

  data_home=${XDG_DATA_HOME:-$HOME/.local/share}
  for candidate in \
    "${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin/node \
    "${XDG_CONFIG_HOME:-$HOME/.config}"/nvm/versions/node/*/bin/node \
    "${FNM_DIR:-$data_home/fnm}"/node-versions/*/installation/bin/node \
    "$HOME"/.fnm/node-versions/*/installation/bin/node \
    "$HOME/Library/Application Support"/fnm/node-versions/*/installation/bin/node \
    "${VOLTA_HOME:-$HOME/.volta}"/tools/image/node/*/bin/node \
    "${ASDF_DATA_DIR:-$HOME/.asdf}"/installs/nodejs/*/bin/node \
    "${MISE_DATA_DIR:-$data_home/mise}"/installs/node/*/bin/node \
    "${NODENV_ROOT:-$HOME/.nodenv}"/versions/*/bin/node \
    "${N_PREFIX:-$HOME/n}"/bin/node \
    "$HOME"/.local/bin/node \
    "$HOME"/.nix-profile/bin/node \
    /opt/homebrew/bin/node /opt/homebrew/opt/node@*/bin/node \
    /usr/local/bin/node /usr/local/opt/node@*/bin/node \
    /home/linuxbrew/.linuxbrew/bin/node /opt/local/bin/node \
    /usr/bin/node /snap/bin/node /run/current-system/sw/bin/node \
    '/c/Program Files/nodejs/node'; do
    try_node "$candidate" && return
  done

  [ -n "$node" ] && return
  echo 'strut needs Node 20.19 or later, and found none on PATH or in the usual places. Next: install Node from https://nodejs.org' >&2
  return 1
}

# Succeeds if this Node can load the addon. The first one that is new enough but cannot is kept as a fallback.
try_node() {
  # A relative entry of PATH would run a program from whichever project is open.
  case $1 in /*) [ -x "$1" ] || return 1 ;; *) return 1 ;; esac
  found_abi=$("$1" -p 'var v = process.versions.node.split("."); v[0] * 1000 + +v[1] >= 20019 ? (process.versions.napi >= 10 ? "any" : process.versions.modules) : ""' </dev/null 2>/dev/null) || return 1
  [ -n "$found_abi" ] || return 1
  [ -n "$node" ] || node=$1
  case $found_abi in any | "${wanted_abi:-$found_abi}") node=$1 ;; *) return 1 ;; esac
}

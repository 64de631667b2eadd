# shellcheck shell=sh
# Shared by the hook and the launchers, which set `strut_home` first. The usual path starts no other process.
: "${strut_home:?}"

# Points CLAUDE_CONFIG_DIR at this install, but only if needed: setting it changes where Claude Code looks for its login.
use_own_folder() {
  # shellcheck disable=SC3013 # dash, bash and BusyBox all have -ef
  [ "$strut_home" -ef "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/strut" ] || export CLAUDE_CONFIG_DIR="${strut_home%/*}"
}

# Replaces this shell with the named program of the current runtime. If it cannot, it prints why and returns.
launch() {
  runtime=
  { read -r _format runtime abi node <"$strut_home/current"; } 2>/dev/null
  bundle=$strut_home/runtime/$runtime/dist/$1.js
  shift
  if [ ! -f "$bundle" ]; then
    { read -r reinstall <"$strut_home/reinstall"; } 2>/dev/null || reinstall="run \`bash install.sh\` in a clone of strut"
    echo "strut's runtime is missing from $strut_home. Next: in a terminal, $reinstall" >&2
    return 1
  fi
  if [ ! -x "$node" ]; then
    # shellcheck source=src/commands/install/shell/find-node.sh
    . "$strut_home/find-node.sh"
    find_node "$abi" || return 1
  fi
  exec "$node" "$bundle" "$@"
}

#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat <<'USAGE'
Usage: bash install.sh [option]

  (none)                  Install or upgrade strut for this user.
  --check                 Verify the install, as `strut doctor` does.
  --uninstall [--purge]   Remove strut. --purge also deletes its log, database, policy and workflows.
  --dev                   Only install this checkout's dependencies, those for development too.
  --plugin VERSION        Install only the runtime. The Claude Code plugin runs this itself.
USAGE
}

case "$*" in
  '') command=(install) ;;
  --check) command=(install --check) ;;
  --uninstall) command=(uninstall) ;;
  '--uninstall --purge' | '--purge --uninstall') command=(uninstall --purge) ;;
  '--plugin '?*) command=(install "$@") ;;
  --dev) ;;
  -h | --help) usage && exit 0 ;;
  *) echo "install.sh cannot do \`$*\`." >&2 && usage >&2 && exit 2 ;;
esac

root=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# shellcheck source=src/commands/install/shell/find-node.sh
. "$root/src/commands/install/shell/find-node.sh"
find_node '' || exit 1
PATH=${node%/*}:$PATH

if [ "$*" = --dev ]; then
  cd "$root"
  "$node" scripts/dependencies.mjs --dev
  exec "$node" --import tsx scripts/addon.ts
fi

# If the installed strut works, it can check or uninstall itself, which saves a build.
strut_home=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/strut
if [ $# -gt 0 ] && [ "$1" != --plugin ] && "$strut_home/bin/strut" --help >/dev/null 2>&1; then
  exec "$strut_home/bin/strut" "${command[@]}"
elif [ "$*" = --check ] && [ ! -d "$strut_home/runtime" ]; then
  # If the launcher is still there, it reports the missing runtime and how to fix that.
  [ ! -x "$strut_home/bin/strut" ] || [ ! -f "$strut_home/launch.sh" ] || exec "$strut_home/bin/strut" doctor
  echo "strut is not installed in $strut_home. Next: run \`bash install.sh\`" >&2
  exit 1
fi

"$node" "$root/scripts/dependencies.mjs"
echo 'Building strut.'
(cd "$root" && npm run --silent build)
exec "$node" "$root/dist/strut.js" "${command[@]}"

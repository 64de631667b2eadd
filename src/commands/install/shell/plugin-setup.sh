# shellcheck shell=sh
# Builds and installs the runtime of this version of the plugin. Sessions that start together share one build.
# With --no-wait, it exits at once if another process is building.
root=${0%/src/commands/install/shell/*}
strut_home=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/strut
lock=$strut_home/plugin-setup.lock
log=$strut_home/plugin-setup.log
failure=$strut_home/plugin-setup.failed
version=$(sed -n 's/^ *"version": *"\([^"]*\)".*/\1/p' "$root/.claude-plugin/plugin.json")

is_built() {
  [ -x "$strut_home/hook" ] && [ -e "$strut_home/current" ] &&
    [ "$(cat "$strut_home/plugin-version" 2>/dev/null)" = "$version" ]
}

# The lock's holder has died, or the lock is so old that its process id may belong to another process by now.
is_abandoned() {
  holder=$(cat "$lock")
  { [ -n "$holder" ] && ! kill -0 "$holder"; } || [ -n "$(find "$lock" -mmin +20)" ]
} 2>/dev/null

is_built && exit 0
(umask 077 && mkdir -p "$strut_home" && : >>"$log") || exit 1

waited=
until (set -C && echo $$ >"$lock") 2>/dev/null; do
  [ -w "$strut_home" ] || exit 1
  is_abandoned && rm "$lock" 2>/dev/null && continue
  [ "$1" = --no-wait ] && exit 0
  waited=1
  sleep 1
done
trap 'rm -f "$lock"' EXIT

is_built && exit 0
# The build that this one waited for has just failed.
[ -n "$waited" ] && [ -e "$failure" ] && exit 1

# Options meant for the user's own programs, such as a preload, could break the build.
unset NODE_OPTIONS
if bash "$root/install.sh" --plugin "$version" >"$log" 2>&1; then
  rm -f "$failure"
else
  cp "$log" "$failure"
  exit 1
fi

# shellcheck shell=sh
# The plugin's hook entries call this, with the event's name. It installs the runtime if needed, then runs its hook.
event=$1
setup=${0%/*}/plugin-setup.sh
strut_home=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/strut
failure=$strut_home/plugin-setup.failed

is_ready() { [ -x "$strut_home/hook" ] && [ -e "$strut_home/current" ]; }

report_failure() {
  echo "[strut] The plugin could not build strut: $(tail -n 8 "$failure" 2>&1)"
  echo "Next: have the person fix that. All the output is in $strut_home/plugin-setup.log. $1"
} >&2

if [ "$event" = SessionStart ] && ! sh "$setup" </dev/null; then
  # After a failed upgrade, the previous runtime is still used.
  is_ready && "$strut_home/hook" "$event"
  report_failure 'A new session tries again.'
  exit 1
fi

is_ready && exec "$strut_home/hook" "$event"
[ "$event" = PreToolUse ] && [ ! -e "$strut_home/off" ] || exit 0

# shellcheck source=src/commands/install/shell/only-reads.sh
. "${0%/*}/only-reads.sh"
only_reads && exit 0

if [ -e "$failure" ]; then
  report_failure 'The build is being tried again: make the same call in two minutes.'
else
  echo '[strut] The plugin is still building strut, so this call cannot be checked yet. Reading works meanwhile. Next: make the same call again in two minutes' >&2
fi
# A plugin enabled in a session that was already open gets no SessionStart, so the build starts here too.
nohup sh "$setup" --no-wait </dev/null >/dev/null 2>&1 &
exit 2

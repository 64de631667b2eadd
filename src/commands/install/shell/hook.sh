#!/bin/bash -p
# Every hook entry calls this, with the event's name. It relays the call to the resident (src/hook/resident/protocol.ts),
# and becomes the cold hook whenever that gives no verdict. The usual path forks nothing, and it runs on bash 3.2.
# With -p, bash reads no BASH_ENV and takes no functions from the environment.
strut_home=${0%/*}
event=$1
payload=
trap '' PIPE

# Greets a resident of the current runtime on descriptor 3. It comes first, so that the resident wakes while the rest is read.
greet() {
  local current runtime port greeting
  read -r _ current _ <"$strut_home/current" &&
    read -r runtime port greeting proof _ <"$strut_home/resident" &&
    [ "$runtime" = "$current" ] &&
    exec 3<>"/dev/tcp/127.0.0.1/$port" &&
    printf '%s\n' "$greeting" >&3
} 2>/dev/null
greet || proof=

# shellcheck source=src/commands/install/shell/launch.sh
. "$strut_home/launch.sh"
use_own_folder

# Status 2 refuses a tool call, and would hold up a prompt or Stop.
fail() {
  [ -e "$strut_home/off" ] && exit 0
  [ "$event" = PreToolUse ] && exit 2
  exit 1
}

cold() {
  # Options meant for the person's own programs, such as a preload, could stop the hook.
  unset NODE_OPTIONS
  launch hook "$@" 3<&-
  # There is no Node or no runtime.
  # shellcheck source=src/commands/install/shell/only-reads.sh
  [ "$event" = PreToolUse ] && . "$strut_home/only-reads.sh" && only_reads && exit 0
  echo "Until then only plain reading works. To go on without strut, the person creates the file $strut_home/off" >&2
  fail
}

# A payload too large to hold is streamed, from a process that cannot keep this one waiting.
send() {
  local take=(-N 65536)
  local LC_ALL=C
  # Before version 5, bash reads a byte at a time.
  ((BASH_VERSINFO[0] >= 5)) || take=(-d '' -n 4096)
  if IFS= read -r "${take[@]}" payload; then
    { printf '%s\0' "${variables[@]}" '' && printf %s "$payload" && cat && printf '\0'; } <&0 >&3 2>&- &
    streamed=$!
  else
    printf '%s\0' "${variables[@]}" '' "${payload%$'\n'}" >&3
  fi
} 2>/dev/null

# Tells a call that both the resident and the cold hook see from two calls.
export STRUT_CALL=$$-$RANDOM$RANDOM
# For a payload too broken to name its event.
export STRUT_EVENT=$event
variables=("$PWD")
for name in HOME PATH USER TMPDIR TEMP USERPROFILE SYSTEMROOT XDG_CONFIG_HOME LD_LIBRARY_PATH DEVELOPER_DIR SUDO_UID \
  CLAUDECODE CLAUDE_PID CLAUDE_PROJECT_DIR CLAUDE_CONFIG_DIR CLAUDE_ENV_FILE \
  CLAUDE_CODE_SESSION_ID CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_ENTRYPOINT "${!GIT_@}" "${!STRUT_@}"; do
  [ -z "${!name+set}" ] || variables+=("$name=${!name}")
done

# Nothing of the call moves until the resident has proved itself.
{ [ -n "$proof" ] && read -r -t 1 -n 64 heard <&3 && [ "$heard" = "$proof" ]; } 2>/dev/null || cold --start-resident
streamed=
send
while read -r -t 2 code stream <&3 2>/dev/null; do
  case $code:$stream in
    :) continue ;;
    cold:) cold <&3 ;;
    [012]:0) exit "$code" ;;
    [012]:[12])
      IFS= read -r -t 2 -d '' text <&3 2>/dev/null || break
      printf %s "$text" >&"$stream"
      exit "$code"
      ;;
    *) break ;;
  esac
done

[ -n "$streamed" ] || cold --start-resident < <(printf %s "$payload")
kill "$streamed" 2>/dev/null
echo "[strut] strut's resident process stopped before it had judged this call. Next: make the same call again" >&2
fail

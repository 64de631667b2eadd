#!/bin/bash -p
# Every hook entry calls this, with the event's name. It relays the call to the resident, strut's background process
# (src/hook/resident/protocol.ts). If that gives no verdict, it runs the cold hook instead: a new Node for this one call.
# The hooks module calls it with `link`, and keeps it open for many calls, or with `cold` for one call without the resident.
# For speed, the usual path starts no other process. It has to run on bash 3.2, which macOS ships.
# With -p, bash reads no BASH_ENV and takes no functions from the environment.
strut_home=${0%/*}
event=$1
payload=
trap '' PIPE

# Connects descriptor 3 to a resident of the current runtime, and sends the client token.
# This comes first, so that the resident wakes up while bash reads the rest of this script.
connect() {
  local current runtime port client_token
  read -r _ current _ <"$strut_home/current" &&
    read -r runtime port client_token server_token _ <"$strut_home/resident" &&
    [ "$runtime" = "$current" ] &&
    exec 3<>"/dev/tcp/127.0.0.1/$port" &&
    printf '%s\n' "$client_token" >&3
} 2>/dev/null
{ [ "$event" != cold ] && connect; } || server_token=

# shellcheck source=src/commands/install/shell/launch.sh
. "$strut_home/launch.sh"
use_own_folder

# Status 2 refuses a tool call. Other events get 1, because 2 would block the prompt or keep the agent from stopping.
fail() {
  [ -e "$strut_home/off" ] && exit 0
  [ "$event" = PreToolUse ] && exit 2
  exit 1
}

run_cold() {
  # Options meant for the user's own programs, such as a preload, could break the hook.
  unset NODE_OPTIONS
  launch hook "$@" 3<&-
  # `launch` returns only if Node or the runtime is missing.
  # shellcheck source=src/commands/install/shell/only-reads.sh
  [ "$event" = PreToolUse ] && . "$strut_home/only-reads.sh" && only_reads && exit 0
  echo "Until then only reading works. To go on without strut, the user can create the file $strut_home/off" >&2
  fail
}

# Sends the request. A large payload is streamed by a background process, so that a frozen resident cannot block this one.
send() {
  local read_limit=(-N 65536)
  local LC_ALL=C
  # Before version 5, bash reads a byte at a time.
  ((BASH_VERSINFO[0] >= 5)) || read_limit=(-d '' -n 4096)
  if IFS= read -r "${read_limit[@]}" payload; then
    { printf '%s\0' "${variables[@]}" '' && printf %s "$payload" && cat && printf '\0'; } <&0 >&3 2>&- &
    streamed=$!
  else
    printf '%s\0' "${variables[@]}" '' "${payload%$'\n'}" >&3
  fi
} 2>/dev/null

# Identifies this call, so that it is logged once even if both the resident and the cold hook handle it.
export STRUT_CALL=$$-$RANDOM$RANDOM
# For a payload too broken to name its event.
export STRUT_EVENT=$event
variables=("$PWD")
names=(HOME PATH USER TMPDIR TEMP USERPROFILE SYSTEMROOT XDG_CONFIG_HOME LD_LIBRARY_PATH DEVELOPER_DIR SUDO_UID
  CLAUDECODE CLAUDE_PID CLAUDE_PROJECT_DIR CLAUDE_CONFIG_DIR CLAUDE_ENV_FILE
  CLAUDE_CODE_SESSION_ID CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_ENTRYPOINT "${!GIT_@}" "${!STRUT_@}")
# To mask a variable's value, the resident has to know it.
# shellcheck disable=SC2207 # names have no spaces or wildcards, and bash 3.2 has no mapfile
[ "$event" = link ] || [ "$event" = PostToolUse ] && names=($(compgen -e))
for name in "${names[@]}"; do
  [ -z "${!name+set}" ] || variables+=("$name=${!name}")
done

# Another program may have taken over the port, so nothing is sent until the resident has replied with its own token.
{ [ -n "$server_token" ] && read -r -t 1 -n 64 received <&3 && [ "$received" = "$server_token" ]; } 2>/dev/null || run_cold --start-resident
if [ "$event" = link ]; then
  printf '%s\0' "${variables[@]}" '' >&3
  # The NUL tells the resident that the client has gone.
  { cat && printf '\0'; } <&0 >&3 2>&- &
  echo
  exec cat <&3
fi
streamed=
send
while read -r -t 2 code stream <&3 2>/dev/null; do
  case $code:$stream in
    :) continue ;;
    cold:) run_cold <&3 ;;
    [012]:0) exit "$code" ;;
    [012]:[12])
      IFS= read -r -t 2 -d '' text <&3 2>/dev/null || break
      printf %s "$text" >&"$stream"
      exit "$code"
      ;;
    *) break ;;
  esac
done

# The resident stopped answering. A streamed payload has been used up, so only a small one can be retried.
[ -n "$streamed" ] || run_cold --start-resident < <(printf %s "$payload")
kill "$streamed" 2>/dev/null
echo "[strut] strut's resident process stopped before it had checked this call. Next: make the same call again" >&2
fail

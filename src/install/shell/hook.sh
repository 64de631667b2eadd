#!/bin/sh
# Every hook entry calls this, with the event's name.
strut_home=${0%/*}
# shellcheck source=src/install/shell/launch.sh
. "$strut_home/launch.sh"

# Options meant for the person's own programs, such as a preload, could stop the hook.
unset NODE_OPTIONS
use_own_folder
launch hook

# strut could not start. Status 2 refuses a tool call, and would hold up a prompt or Stop.
[ "$1" = PreToolUse ] && exit 2
exit 1

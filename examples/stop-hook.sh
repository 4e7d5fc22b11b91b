#!/bin/sh
# A coding agent's stop hook. Status 2 sends the agent back to work, with what is on standard error.

# The agent was sent back once already, and may have had its reasons.
grep -q '"stop_hook_active": *true' && exit 0

hostlib review --untracked --check >&2
[ $? -eq 1 ] && exit 2
exit 0

# shellcheck shell=bash
# What the proofs inside a root have in common.
set -Eeuo pipefail
trap 'echo "Failed at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND"' ERR

config=/etc/ukebako/ukebako.toml

ok() { echo "ok: $*"; }

# Unlike `!`, it stops the script when its command succeeds.
not() { ! "$@"; }

eventually() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.2
  done
}

# has_events COUNT [QUERY]
has_events() {
  [[ $(ukebako events export "source:github ${2-}" --format jsonl | wc -l) == "$1" ]]
}

# send_during COMMAND...: sends events for as long as it runs, and prints their number. Each must be
# acknowledged.
send_during() {
  local sent=0
  "$@" >/dev/null &
  while ukebako send github >/dev/null || return; ((++sent)) && kill -0 $! 2>/dev/null; do :; done
  wait $! && echo $sent
}

# add_command NAME PROGRAM...: a destination for every event of the starter's source.
add_command() {
  local name=$1
  shift
  printf '\n[destinations.%s]\nkind = "command"\nfrom = ["github"]\nrun = [%s]\n' \
    "$name" "$(printf '"%s", ' "$@")" >>"$config"
}

# Nothing that root's commands have left may be out of the service's reach.
data_is_the_services() { [[ ! $(find /var/lib/ukebako ! -user ukebako) ]]; }

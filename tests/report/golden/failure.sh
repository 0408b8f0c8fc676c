#!/bin/sh
# Reproduces: abrupt
# dropped: 3 of 3 requests that the server had read got no response.
# Run it in the folder where stopdrill ran, or in your own copy of that folder.

PATH=$PATH:/usr/bin
port=8080
tmp=$(mktemp -d) || exit
trap ': >"$tmp/ended"; wait; rm -rf "$tmp"' EXIT
trap 'exit 130' INT TERM HUP

http() { curl -gsS --noproxy '*' -o /dev/null "$@"; }
running() { [ ! -e "$tmp/ended" ]; }
send() { running && echo "sending SIG$1" && kill -s "$1" "$(cat "$tmp/pid")"; }
starting() {
  case $(http -m 5 -w '%{http_code}' "http://127.0.0.1:${port}/" 2>/dev/null) in 000 | 50[234]) ;; *) false ;; esac
}
within() { # Waits up to $1 tenths of a second while $2 holds.
  left=$1
  while running && "$2"; do
    [ $((left -= 1)) -ge 0 ] || return
    sleep 0.1
  done
}

http -m 2 "http://127.0.0.1:${port}/" 2>/dev/null
[ $? -eq 7 ] || { echo "something else is listening there: see port= in $0" >&2; exit 2; }

{
  if within 300 starting && running; then
    http --stderr - -w 'HTTP status %{http_code}\n' -X GET "http://127.0.0.1:${port}/slow?ms=300" &
    sleep 0.15
    send TERM
    within 100 running
  else
    echo 'the target did not become ready' >&2
  fi
  send KILL
  wait
} &
driver=$!

# In the foreground, because a job started with & ignores SIGINT.
sh -c 'echo $$ >"$0"; exec "$@"' "$tmp/pid" env PORT="$port" stopdrill-target abrupt
echo "the target ended with status $?"
: >"$tmp/ended"
wait "$driver"

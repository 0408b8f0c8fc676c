#!/bin/sh
# Runs a private PostgreSQL in the foreground, on $PORT, with its files in the folder given.
set -eu
folder=$1

# PostgreSQL refuses to run as root. Unlike su, setpriv leaves no process in between.
if [ "$(id -u)" = 0 ]; then
  chown postgres "$folder"
  set -- setpriv --reuid postgres --regid postgres --clear-groups
else
  set --
fi

# Debian keeps the server's programs off the PATH.
for bin in /usr/lib/postgresql/*/bin; do PATH=$bin:$PATH; done

cd "$folder"
"$@" initdb --pgdata data --username postgres --auth trust --no-locale --no-sync >/dev/null
exec "$@" postgres -D data -h 127.0.0.1 -p "$PORT" -k '' -c fsync=off -c dynamic_shared_memory_type=mmap

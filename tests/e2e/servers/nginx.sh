#!/bin/sh
# Runs nginx as a target, on $PORT, with its files in the folder given. /slow takes about a second.
set -eu
cd "$1"
head -c 3000 /dev/zero >slow
cat >nginx.conf <<END
daemon off;
user $(id -un);
pid nginx.pid;
events {}
http {
  access_log off;
  $(for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path $kind;"; done)
  server {
    listen 127.0.0.1:$PORT;
    location = / { return 200; }
    location = /slow { root .; limit_rate 2500; }
  }
}
END
exec nginx -p . -c nginx.conf -e stderr

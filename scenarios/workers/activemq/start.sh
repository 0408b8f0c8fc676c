#!/bin/sh
# Runs a private ActiveMQ in the foreground, with STOMP on $PORT and its files in the folder given.
set -eu
home=${ACTIVEMQ_HOME:-/usr/share/activemq}
conf=$(cd "$(dirname "$0")" && pwd)

# The -XX options suit a broker that lives for seconds.
exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData \
  -Dactivemq.home="$home" -Dactivemq.base="$1" -Dactivemq.conf="$conf" -Dactivemq.data="$1" \
  -Dstomp.address="127.0.0.1:$PORT" \
  -jar "$home/bin/activemq.jar" start xbean:activemq.xml

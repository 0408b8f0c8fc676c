# No request is lost and the log says "deregistered", but a late heartbeat has put the key back.
name: is registered again by its heartbeat
services:
  redis:
    command: [redis-server, --bind, 127.0.0.1, --port, "{port}", --save, "", --dir, "{tmp}"]
command: [stopdrill-target, stale, --redis, "{redis}"]
path: /slow?ms=300
expect-log: [deregistered]
after: test "$(redis-cli -h {redis.host} -p {redis.port} exists service:stopdrill-target)" = 0
expect:
  verdict: fail
  findings: [cleanup-failed]

# The log must show the steps in this order, and the key must be gone from the registry.
name: leaves the registry
services:
  redis:
    command: [redis-server, --bind, 127.0.0.1, --port, "{port}", --save, "", --dir, "{tmp}"]
command: [stopdrill-target, registered, --redis, "{redis}"]
path: /slow?ms=300
expect-log: [drained, heartbeat stopped, deregistered, disconnected]
after: test "$(redis-cli -h {redis.host} -p {redis.port} exists service:stopdrill-target)" = 0
expect:
  verdict: pass

# The signal handler disconnects the pool while requests still wait for their replies.
name: Flask on Redis, disconnects first
services:
  redis:
    command: [redis-server, --bind, 127.0.0.1, --port, "{port}", --save, "", --dir, "{tmp}"]
dependency: ["cache={redis}"]
command: [gunicorn, --chdir, apps, --bind, "127.0.0.1:{port}", --threads, "64", "redis_app:app"]
env:
  REDIS_URL: redis://{cache}
  CLOSE: first
path: /greeting
lag: 0 # A balancer ends the traffic first, so nothing waits in gunicorn's backlog.
expect:
  verdict: fail
  findings: [dependency-closed]

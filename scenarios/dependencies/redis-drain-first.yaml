# The route is too quick to catch in flight, so the relay holds Redis's reply across the signal.
name: Flask on Redis, drains first
services:
  redis:
    command: [redis-server, --bind, 127.0.0.1, --port, "{port}", --save, "", --dir, "{tmp}"]
dependency: ["cache={redis}"]
command: [gunicorn, --chdir, apps, --bind, "127.0.0.1:{port}", --threads, "64", "redis_app:app"]
env:
  REDIS_URL: redis://{cache}
  CLOSE: last
path: /greeting
lag: 0 # A balancer ends the traffic first, so nothing waits in gunicorn's backlog.
expect:
  verdict: pass

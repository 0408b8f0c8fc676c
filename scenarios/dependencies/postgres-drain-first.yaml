# The route is too quick to catch in flight, so the relay holds PostgreSQL's reply across the signal.
name: Flask on PostgreSQL, drains first
services:
  postgres:
    command: [sh, postgres.sh, "{tmp}"]
    ready-log: ready to accept connections
dependency: ["db={postgres}"]
command: [gunicorn, --chdir, apps, --bind, "127.0.0.1:{port}", --threads, "64", "postgres_app:app"]
env:
  DATABASE_URL: postgresql://postgres@{db}/postgres
  CLOSE: last
path: /greeting
lag: 0 # A balancer ends the traffic first, so nothing waits in gunicorn's backlog.
expect:
  verdict: pass

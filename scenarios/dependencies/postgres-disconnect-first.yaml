# The signal handler closes the pool. psycopg2 lets a running query end before it hangs up, but the
# request then finds its connection closed, and answers 500.
name: Flask on PostgreSQL, disconnects first
services:
  postgres:
    command: [sh, postgres.sh, "{tmp}"]
    ready-log: ready to accept connections
dependency: ["db={postgres}"]
command: [gunicorn, --chdir, apps, --bind, "127.0.0.1:{port}", --threads, "64", "postgres_app:app"]
env:
  DATABASE_URL: postgresql://postgres@{db}/postgres
  CLOSE: first
path: /greeting
lag: 0 # A balancer ends the traffic first, so nothing waits in gunicorn's backlog.
expect:
  verdict: fail
  findings: [dependency-closed]

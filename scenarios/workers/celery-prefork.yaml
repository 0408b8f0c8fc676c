# Celery's default pool finishes its running jobs, and puts the prefetched ones back.
name: Celery, prefork pool
services:
  redis:
    command: [redis-server, --bind, 127.0.0.1, --port, "{port}", --save, "", --dir, "{tmp}"]
command: [/usr/bin/python3, -m, celery, --workdir, apps, --app, tasks, --broker, "redis://{redis}",
          worker, --pool, prefork, --concurrency, "2", --without-mingle, --without-gossip]
enqueue: /usr/bin/python3 -m celery --broker redis://{redis} call work --args '["{job}"]'
job-started: 'job (\d+) started'
job-done: 'job (\d+) done'
concurrency: 4
expect:
  verdict: pass

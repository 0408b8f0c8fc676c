# In Celery 5.2, Debian 12's release, the signal cuts the job that the solo pool is running. Celery has
# acknowledged it by then. Celery 5.7 finishes the job, so there this scenario's verdict is pass.
name: Celery, solo pool
services:
  redis:
    command: [redis-server, --bind, 127.0.0.1, --port, "{port}", --save, "", --dir, "{tmp}"]
command: [/usr/bin/python3, -m, celery, --workdir, apps, --app, tasks, --broker, "redis://{redis}",
          worker, --pool, solo, --concurrency, "2", --without-mingle, --without-gossip]
enqueue: /usr/bin/python3 -m celery --broker redis://{redis} call work --args '["{job}"]'
job-started: 'job (\d+) started'
job-done: 'job (\d+) done'
concurrency: 4
recover: 3s
expect:
  verdict: fail
  findings: [job-interrupted, job-lost]

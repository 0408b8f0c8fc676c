# On the first SIGTERM, RQ finishes its job and exits.
name: RQ, one SIGTERM
services:
  redis:
    command: [redis-server, --bind, 127.0.0.1, --port, "{port}", --save, "", --dir, "{tmp}"]
command: [rq, worker, --url, "redis://{redis}", --path, apps]
enqueue: rq enqueue --url redis://{redis} jobs.work {job}
job-started: 'job (\d+) started'
job-done: 'job (\d+) done'
concurrency: 3
expect:
  verdict: pass

# RQ takes a second SIGTERM for an order to kill its job. Some platforms, Heroku among them, may send
# two. This file expects RQ 1.13, Debian 12's release: RQ 3.1 ignores a second signal that comes within
# a second of the first.
name: RQ, two SIGTERMs
services:
  redis:
    command: [redis-server, --bind, 127.0.0.1, --port, "{port}", --save, "", --dir, "{tmp}"]
command: [rq, worker, --url, "redis://{redis}", --path, apps]
enqueue: rq enqueue --url redis://{redis} jobs.work {job}
job-started: 'job (\d+) started'
job-done: 'job (\d+) done'
concurrency: 3
signals: [{signal: TERM}, {signal: TERM, after: 50ms}]
drill: jobs
recover: 2s
expect:
  verdict: fail
  findings: [job-interrupted, job-lost]

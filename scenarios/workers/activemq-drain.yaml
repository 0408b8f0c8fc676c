# The worker stays subscribed until its running jobs are done and acknowledged.
name: ActiveMQ, drains
services:
  broker:
    command: [sh, activemq/start.sh, "{tmp}"]
    ready-log: ActiveMQ .* started
command: [stopdrill-target, worker-drain, --broker, "{broker}", --dir, "{tmp}"]
enqueue: stopdrill-target enqueue --broker {broker} {job}
job-started: 'job (\d+) started'
job-done: 'job (\d+) done'
after: sh apps/no-half-done-job.sh {tmp}
expect:
  verdict: pass

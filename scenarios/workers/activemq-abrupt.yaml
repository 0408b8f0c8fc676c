# The jobs were acknowledged on receipt, so those that the signal cuts stay half done for good.
name: ActiveMQ, no handler
services:
  broker:
    command: [sh, activemq/start.sh, "{tmp}"]
    ready-log: ActiveMQ .* started
command: [stopdrill-target, worker-abrupt, --broker, "{broker}", --dir, "{tmp}"]
enqueue: stopdrill-target enqueue --broker {broker} {job}
job-started: 'job (\d+) started'
job-done: 'job (\d+) done'
recover: 1s
after: sh apps/no-half-done-job.sh {tmp}
expect:
  verdict: fail
  findings: [job-interrupted, job-lost, cleanup-failed]

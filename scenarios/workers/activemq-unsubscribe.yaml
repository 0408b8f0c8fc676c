# Unsubscribe, finish, acknowledge: ActiveMQ ignores the late ACKs, and the jobs run twice.
name: ActiveMQ, unsubscribes first
services:
  broker:
    command: [sh, activemq/start.sh, "{tmp}"]
    ready-log: ActiveMQ .* started
command: [stopdrill-target, worker-unsubscribe, --broker, "{broker}"]
enqueue: stopdrill-target enqueue --broker {broker} {job}
job-started: 'job (\d+) started'
job-done: 'job (\d+) done'
expect:
  verdict: fail
  findings: [job-repeated]

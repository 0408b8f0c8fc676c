# The drain is right, but a job outlasts the grace period, as under too short a `docker stop -t`.
name: ActiveMQ, a job outlasts the grace period
services:
  broker:
    command: [sh, activemq/start.sh, "{tmp}"]
    ready-log: ActiveMQ .* started
command: [stopdrill-target, worker-drain, --broker, "{broker}", --job-time, 800ms]
enqueue: stopdrill-target enqueue --broker {broker} {job}
job-started: 'job (\d+) started'
job-done: 'job (\d+) done'
platform: docker
grace: 300ms
drill: jobs
expect:
  verdict: fail
  findings: [killed, job-interrupted]

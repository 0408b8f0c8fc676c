# Nothing can finish a job under SIGKILL. These were not yet acknowledged, so they come back, and none
# is lost.
name: ActiveMQ, drains, under SIGKILL
services:
  broker:
    command: [sh, activemq/start.sh, "{tmp}"]
    ready-log: ActiveMQ .* started
command: [stopdrill-target, worker-drain, --broker, "{broker}"]
enqueue: stopdrill-target enqueue --broker {broker} {job}
job-started: 'job (\d+) started'
job-done: 'job (\d+) done'
signal: KILL
drill: jobs
expect:
  verdict: fail
  findings: [job-interrupted]

# The cure for a job that outlasts the grace period is a longer one.
name: ActiveMQ, the grace period outlasts a job
services:
  broker:
    command: [sh, activemq/start.sh, "{tmp}"]
    ready-log: ActiveMQ .* started
command: [stopdrill-target, worker-drain, --broker, "{broker}", --job-time, 800ms]
enqueue: stopdrill-target enqueue --broker {broker} {job}
job-started: 'job (\d+) started'
job-done: 'job (\d+) done'
platform: docker
grace: 3s
drill: jobs
expect:
  verdict: pass

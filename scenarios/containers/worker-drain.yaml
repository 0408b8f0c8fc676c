# A worker in a container, with its broker on the host. Build the image with scripts/images.
name: worker in a container, drains
services:
  broker:
    command: [sh, ../workers/activemq/start.sh, "{tmp}"]
    ready-log: ActiveMQ .* started
image: stopdrill-example:exec
command: [worker-drain, --broker, "{broker}"]
enqueue: stopdrill-target enqueue --broker {broker} {job}
job-started: 'job (\d+) started'
job-done: 'job (\d+) done'
expect:
  verdict: pass

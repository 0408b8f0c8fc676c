# A scenario file of format 1 that uses every key. Later releases must read it: never edit it.
name: server
command: [./api, --listen=127.0.0.1:{port}]
port: 8080
ready: /healthz
start-timeout: 1m
env:
  MODE: test
  CACHE: redis://{cache}
cwd: .
before: ./make-certificates
via: nginx
services:
  redis:
    command: redis-server --port {port}
    ready-log: Ready to accept
dependency: [cache={redis}]
path: /report?id={n}
request: PUT
header: ['Content-Type: application/json']
data: '{"a": 1}'
expect-status: [200, 201]
expect-body: done
timeout: 5s
concurrency: 4
protocol: https
tls: true
cacert: ca.pem
cert: client.pem
key: client.key
at: [50ms, 100ms]
grace: 20s
hold: 1.5s
platform: kubernetes
lag: 1s
pre-stop: 2s
drill: [handler, routing]
strict: true
allow: [slow-exit]
max-exit: 4s
expect-log: [draining, stopped]
after: test ! -e {tmp}/lock
repeat: 2
matrix:
  signal: [TERM, INT]
expect:
  verdict: fail
  findings: [dropped]
  outcomes: [bad-gateway]
---
name: worker
image: worker:1
command: [--queue, jobs]
init: true
entrypoint: [/bin/worker]
volume: ['./data:/data:ro', 'spool:/spool']
network: backend
user: '1000:1000'
workdir: /srv
signals: [{signal: TERM}, {signal: KILL, after: 2s}]
enqueue: ./enqueue {job}
job-started: start (\S+)
job-done: done (\S+)
recover: 10s
---
name: socket
command: ./api --socket {tmp}/api.sock
unix-socket: '{tmp}/api.sock'
signal: QUIT
manifest: compose.yaml
container: api

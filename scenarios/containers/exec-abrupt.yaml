# The kernel drops a signal that PID 1 has no handler for, so every stop ends in SIGKILL. Build the
# image with scripts/images.
name: exec form, no handler
image: stopdrill-example:exec
command: [abrupt]
path: /slow?ms=300
grace: 1s
expect:
  verdict: fail
  findings: [killed, dropped]

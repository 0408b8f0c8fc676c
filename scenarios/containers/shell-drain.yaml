# The server would drain, but the shell is PID 1 and passes no signal on. Build the image with
# scripts/images.
name: shell form
image: stopdrill-example:shell
path: /slow?ms=300
grace: 1s
expect:
  verdict: fail
  findings: [killed, dropped]

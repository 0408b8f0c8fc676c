# Under an init the server is no longer PID 1, so the signal ends it at once. Build the image with
# scripts/images.
name: exec form, no handler, with an init
image: stopdrill-example:exec
command: [abrupt]
init: true
path: /slow?ms=300
grace: 1s
expect:
  verdict: fail
  findings: [dropped]
  outcomes: [empty-reply]

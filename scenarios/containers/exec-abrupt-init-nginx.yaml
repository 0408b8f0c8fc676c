# Behind nginx, each request that the dying server had read is a 502. Build the image with
# scripts/images.
name: exec form, no handler, with an init, behind nginx
image: stopdrill-example:exec
command: [abrupt]
init: true
path: /slow?ms=300
via: nginx
grace: 1s
expect:
  verdict: fail
  findings: [dropped]
  outcomes: [bad-gateway]

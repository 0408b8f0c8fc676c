# The drain is right, but the work outlasts the grace period: exit 137. Build the image with
# scripts/images.
name: work outlasts the grace period
image: stopdrill-example:exec
path: /slow?ms=3000
drill: handler
grace: 1s
expect:
  verdict: fail
  findings: [killed, dropped]

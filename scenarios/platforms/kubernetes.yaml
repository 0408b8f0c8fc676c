# Kubernetes signals a pod while its proxies still route to it, so a correct
# drain alone refuses requests.
name: kubernetes, drain
command: [stopdrill-target, drain]
path: /slow?ms=300
platform: kubernetes
expect:
  verdict: fail
  findings: [refused-while-routed]
---
# One cure is a preStop sleep that outlasts the routing lag.
name: kubernetes, drain after a preStop sleep
command: [stopdrill-target, drain]
path: /slow?ms=300
platform: kubernetes
pre-stop: 3s
expect:
  verdict: pass
---
# The other is to go on serving for as long.
name: kubernetes, lame duck
command: [stopdrill-target, lame-duck, --delay, 3s]
path: /slow?ms=300
platform: kubernetes
expect:
  verdict: pass

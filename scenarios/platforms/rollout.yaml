# A deploy behind nginx: the old instance is taken out, then stopped. What it
# still had in flight becomes a 502, unless it drains.
name: rollout, abrupt
command: [stopdrill-target, abrupt]
path: /slow?ms=300
drill: rollout
expect:
  verdict: fail
  findings: [dropped]
  outcomes: [bad-gateway]
---
name: rollout, drain
command: [stopdrill-target, drain]
path: /slow?ms=300
drill: rollout
expect:
  verdict: pass

# On a reload every request must complete. Draining on HUP leaves nobody to
# serve; passing the listening socket to a new process first does.
name: reload, drain
command: [stopdrill-target, drain]
path: /slow?ms=300
drill: reload
expect:
  verdict: fail
  findings: [refused-while-routed]
---
name: reload, handoff
command: [stopdrill-target, handoff]
path: /slow?ms=300
drill: reload
expect:
  verdict: pass

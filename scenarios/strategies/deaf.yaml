# Ignores the signal.
command: [stopdrill-target, deaf]
path: /slow?ms=300
grace: 3s
expect:
  verdict: fail
  findings: [killed, dropped]

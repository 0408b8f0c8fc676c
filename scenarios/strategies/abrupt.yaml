# Has no handler, so the signal ends it at once.
command: [stopdrill-target, abrupt]
path: /slow?ms=300
grace: 3s
expect:
  verdict: fail
  findings: [dropped]

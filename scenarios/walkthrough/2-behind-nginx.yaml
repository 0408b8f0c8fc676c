# nginx turns each of those empty replies into a 502.
name: no handler, behind nginx
command: [stopdrill-target, abrupt]
path: /slow?ms=300
via: nginx
expect:
  verdict: fail
  findings: [dropped]
  outcomes: [bad-gateway]

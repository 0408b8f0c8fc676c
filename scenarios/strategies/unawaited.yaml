# Starts to drain, but main returns without waiting.
command: [stopdrill-target, unawaited]
path: /slow?ms=300
grace: 3s
expect:
  verdict: fail
  findings: [dropped]

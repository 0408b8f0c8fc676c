# Drains for at most five seconds.
command: [stopdrill-target, deadline]
path: /slow?ms=300
grace: 3s
expect:
  verdict: pass

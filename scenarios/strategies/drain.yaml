# Closes its listener and idle connections, and finishes the rest.
command: [stopdrill-target, drain]
path: /slow?ms=300
grace: 3s
expect:
  verdict: pass

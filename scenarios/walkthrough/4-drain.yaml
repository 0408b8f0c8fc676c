# The cure: close the listener, wait for the requests in flight, then exit.
name: drain
command: [stopdrill-target, drain]
path: /slow?ms=300
expect:
  verdict: pass
  outcomes: [completed]

# Goes on serving for a second, then exits with whatever is in flight.
command: [stopdrill-target, sleepy]
path: /slow?ms=300
grace: 3s
expect:
  verdict: fail
  findings: [dropped]

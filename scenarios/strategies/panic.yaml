# Takes its closed listener for a fatal error, and exits 2.
command: [stopdrill-target, panic]
path: /slow?ms=300
grace: 3s
expect:
  verdict: fail
  findings: [crashed, dropped]

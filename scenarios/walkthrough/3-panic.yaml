# The first attempt at a fix: the handler closes the listener. But the main
# function takes that for a fatal error, and the requests die with it.
name: panic on the closed listener
command: [stopdrill-target, panic]
path: /slow?ms=300
expect:
  verdict: fail
  findings: [crashed, dropped]

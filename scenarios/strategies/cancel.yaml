# Cancels its running handlers, which answer 500.
command: [stopdrill-target, cancel]
path: /slow?ms=300
grace: 3s
expect:
  verdict: fail
  findings: [wrong-response]

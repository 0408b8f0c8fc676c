# With no handler, SIGTERM ends the process at once. Each client in flight sees
# "curl: (52) Empty reply from server".
name: no handler
command: [stopdrill-target, abrupt]
path: /slow?ms=300
expect:
  verdict: fail
  findings: [dropped]
  outcomes: [empty-reply]

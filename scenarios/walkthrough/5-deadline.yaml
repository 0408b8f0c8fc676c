# A request that never ends would hold a plain drain until SIGKILL, so bound it.
name: drain for at most five seconds
command: [stopdrill-target, deadline, --timeout, 5s]
path: /slow?ms=300
expect:
  verdict: pass
  outcomes: [completed]

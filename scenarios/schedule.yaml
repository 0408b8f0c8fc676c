# An impatient supervisor: SIGKILL follows before the drain can end.
name: TERM, then KILL too soon
command: [stopdrill-target, drain]
path: /slow?ms=900
signals:
  - signal: TERM
  - {signal: KILL, after: 200ms}
expect:
  verdict: fail
  findings: [killed, dropped]

# No strategy helps against SIGKILL, since no handler runs.
name: KILL
path: /slow?ms=300
signal: KILL
via: direct
matrix:
  command:
    - stopdrill-target abrupt
    - stopdrill-target panic
    - stopdrill-target unawaited
    - stopdrill-target cancel
    - stopdrill-target deaf
    - stopdrill-target sleepy
    - stopdrill-target drain
    - stopdrill-target deadline
    - stopdrill-target lame-duck
expect: {verdict: fail, findings: [dropped], outcomes: [empty-reply]}
---
name: KILL behind nginx
path: /slow?ms=300
signal: KILL
via: nginx
matrix:
  command:
    - stopdrill-target abrupt
    - stopdrill-target panic
    - stopdrill-target unawaited
    - stopdrill-target cancel
    - stopdrill-target deaf
    - stopdrill-target sleepy
    - stopdrill-target drain
    - stopdrill-target deadline
    - stopdrill-target lame-duck
expect: {verdict: fail, findings: [dropped], outcomes: [bad-gateway]}

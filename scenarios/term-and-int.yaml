# Every built-in strategy under TERM and INT, direct and through nginx.
name: abrupt
command: [stopdrill-target, abrupt]
path: /slow?ms=300
matrix: {signal: [TERM, INT], via: [direct, nginx]}
expect: {verdict: fail, findings: [dropped]}
---
name: panic
command: [stopdrill-target, panic]
path: /slow?ms=300
matrix: {signal: [TERM, INT], via: [direct, nginx]}
expect: {verdict: fail, findings: [crashed, dropped]}
---
name: unawaited
command: [stopdrill-target, unawaited]
path: /slow?ms=300
matrix: {signal: [TERM, INT], via: [direct, nginx]}
expect: {verdict: fail, findings: [dropped]}
---
name: cancel
command: [stopdrill-target, cancel]
path: /slow?ms=300
matrix: {signal: [TERM, INT], via: [direct, nginx]}
expect: {verdict: fail, findings: [wrong-response]}
---
name: deaf
command: [stopdrill-target, deaf]
path: /slow?ms=1500
grace: 1s
matrix: {signal: [TERM, INT], via: [direct, nginx]}
expect: {verdict: fail, findings: [killed, dropped]}
---
name: sleepy
command: [stopdrill-target, sleepy]
path: /slow?ms=300
matrix: {signal: [TERM, INT], via: [direct, nginx]}
expect: {verdict: fail, findings: [dropped]}
---
name: drain
command: [stopdrill-target, drain]
path: /slow?ms=300
matrix: {signal: [TERM, INT], via: [direct, nginx]}
expect: {verdict: pass, outcomes: [completed]}
---
name: deadline
command: [stopdrill-target, deadline]
path: /slow?ms=300
matrix: {signal: [TERM, INT], via: [direct, nginx]}
expect: {verdict: pass, outcomes: [completed]}
---
name: lame-duck
command: [stopdrill-target, lame-duck]
path: /slow?ms=300
matrix: {signal: [TERM, INT], via: [direct, nginx]}
expect: {verdict: pass, outcomes: [completed]}
---
name: work that outlasts the deadline
command: [stopdrill-target, deadline, --timeout, 200ms]
path: /slow?ms=900
expect: {verdict: fail, findings: [crashed, dropped]}

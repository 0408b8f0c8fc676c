# A shell that stays as the parent dies of the signal and does not pass it on.
name: a shell wrapper
command: [sh, -c, 'stopdrill-target drain; true']
path: /slow?ms=300
expect:
  verdict: fail
  findings: [orphans]
---
# systemd signals every process of the service, so the same command is fine.
name: a shell wrapper, under systemd
command: [sh, -c, 'stopdrill-target drain; true']
path: /slow?ms=300
platform: systemd
expect:
  verdict: pass

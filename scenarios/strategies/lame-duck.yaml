# Fails /healthz and serves for a second, then drains.
command: [stopdrill-target, lame-duck]
path: /slow?ms=300
grace: 3s
expect:
  verdict: pass

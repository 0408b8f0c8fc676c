# The image's STOPSIGNAL is QUIT, which this server does not drain on. Build the image with
# scripts/images.
name: a STOPSIGNAL that the server ignores
image: stopdrill-example:stopsignal
path: /slow?ms=300
grace: 1s
expect:
  verdict: fail
  findings: [killed, dropped]

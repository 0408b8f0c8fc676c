# server.close() alone tells open sessions nothing: they go on taking streams until SIGKILL.
name: h2c, Node closes only its listener
command: [node, servers/http2.js, close-only]
protocol: h2c
path: /slow
grace: 1s
expect:
  verdict: fail
  findings: [killed, no-goaway]

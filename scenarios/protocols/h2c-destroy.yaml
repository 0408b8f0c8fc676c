# session.destroy() resets the open streams with NO_ERROR, and no response ever comes.
name: h2c, Node destroys its sessions
command: [node, servers/http2.js, destroy]
protocol: h2c
path: /slow
expect:
  verdict: fail
  findings: [dropped]

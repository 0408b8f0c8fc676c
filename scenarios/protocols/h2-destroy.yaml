# session.destroy() resets the open streams with NO_ERROR, and no response ever comes.
name: h2, Node destroys its sessions
before: sh servers/certificate.sh {tmp}
command: [node, servers/http2.js, destroy, "{tmp}"]
protocol: h2
path: /slow
expect:
  verdict: fail
  findings: [dropped]

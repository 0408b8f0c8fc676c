# session.close() sends GOAWAY, and the streams that were open finish.
name: h2, Node closes its sessions
before: sh servers/certificate.sh {tmp}
command: [node, servers/http2.js, drain, "{tmp}"]
protocol: h2
path: /slow
expect:
  verdict: pass

# session.close() sends GOAWAY, and the streams that were open finish.
name: h2c, Node closes its sessions
command: [node, servers/http2.js, drain]
protocol: h2c
path: /slow
expect:
  verdict: pass

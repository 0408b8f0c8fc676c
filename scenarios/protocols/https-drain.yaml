# Node closes its listener and its idle connections, and lets the busy ones finish.
name: https, Node drains
before: sh servers/certificate.sh {tmp}
command: [node, servers/https.js, drain, "{tmp}"]
protocol: https
path: /slow
expect:
  verdict: pass

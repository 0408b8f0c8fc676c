# closeAllConnections() cuts the busy connections along with the idle ones.
name: https, Node closes every connection
before: sh servers/certificate.sh {tmp}
command: [node, servers/https.js, close-all, "{tmp}"]
protocol: https
path: /slow
expect:
  verdict: fail
  findings: [dropped]

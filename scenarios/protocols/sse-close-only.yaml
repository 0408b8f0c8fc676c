# server.close() waits for every response, and an event stream never ends by itself.
name: sse, Node waits for its streams
command: [node, servers/sse.js, close-only]
protocol: sse
path: /events
grace: 1s
expect:
  verdict: fail
  findings: [killed, truncated]

# Each stream is ended between two events, so its client reconnects and misses nothing.
name: sse, Node ends its streams
command: [node, servers/sse.js, drain]
protocol: sse
path: /events
expect:
  verdict: pass

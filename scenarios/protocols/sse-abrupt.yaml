# With no handler, the streams stop without their last chunk.
name: sse, Node has no handler
command: [node, servers/sse.js, abrupt]
protocol: sse
path: /events
expect:
  verdict: fail
  findings: [truncated]

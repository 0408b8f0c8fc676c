# The health Watch returns once the server is stopping, so the drain can end.
name: grpc, grpcio ends its Watch
command: [/usr/bin/python3, servers/grpc_server.py, drain]
protocol: grpc
path: /grpc.health.v1.Health/Watch
expect:
  verdict: pass

# A graceful stop waits for every call, and a health Watch never ends by itself.
name: grpc, grpcio waits for its Watch
command: [/usr/bin/python3, servers/grpc_server.py, endless-watch]
protocol: grpc
path: /grpc.health.v1.Health/Watch
grace: 1s
expect:
  verdict: fail
  findings: [killed, truncated]

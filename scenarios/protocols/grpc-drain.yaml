# stop() with a grace period sends GOAWAY and waits for the running calls.
name: grpc, grpcio drains
command: [/usr/bin/python3, servers/grpc_server.py, drain]
protocol: grpc
path: /example.Work/Slow
expect:
  verdict: pass

# stop(0) ends the running calls with UNAVAILABLE, though their work may be done.
name: grpc, grpcio cancels its calls
command: [/usr/bin/python3, servers/grpc_server.py, cancel]
protocol: grpc
path: /example.Work/Slow
expect:
  verdict: fail
  findings: [wrong-response]

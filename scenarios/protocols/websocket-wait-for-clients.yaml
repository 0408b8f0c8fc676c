# The server waits for its clients to leave, but never asks them to.
name: websocket, waits for its clients
command: [/usr/bin/python3, servers/websocket_server.py, wait-for-clients]
protocol: websocket
data: hello
grace: 1s
expect:
  verdict: fail
  findings: [killed, unclean-close]

# With no handler the connections just end, which clients see as error 1006.
name: websocket, no handler
command: [/usr/bin/python3, servers/websocket_server.py, abrupt]
protocol: websocket
data: hello
expect:
  verdict: fail
  findings: [unclean-close]

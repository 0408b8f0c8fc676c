# Each client gets a close frame, 1001, and the server exits once they have echoed it.
name: websocket, closes with a frame
command: [/usr/bin/python3, servers/websocket_server.py, drain]
protocol: websocket
data: hello
expect:
  verdict: pass

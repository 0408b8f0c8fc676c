# main waits for Shutdown. The server is built first, since `go run` does not pass SIGTERM on.
name: unix socket, Go drains
before: go build -o {tmp}/server servers/unix.go
command: ["{tmp}/server", drain, "{tmp}/http.sock"]
unix-socket: "{tmp}/http.sock"
path: /slow
expect:
  verdict: pass

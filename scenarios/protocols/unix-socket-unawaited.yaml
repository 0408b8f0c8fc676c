# main returns when Serve does, while Shutdown has only begun.
name: unix socket, Go does not await Shutdown
before: go build -o {tmp}/server servers/unix.go
command: ["{tmp}/server", unawaited, "{tmp}/http.sock"]
unix-socket: "{tmp}/http.sock"
path: /slow
expect:
  verdict: fail
  findings: [dropped]

#include "judge/catalogue_entries.hpp"

namespace stopdrill {

std::vector<Entry> routing_entries() {
  using enum Runtime;
  // clang-format off
  return {
    {FindingId::refused_while_routed, Severity::error,
     "It stopped serving while the platform still sent traffic.",
     "On Kubernetes and the like, the signal and the balancer's update race each other. For a moment new "
     "connections still come, and a server that has already closed its listener refuses them (curl 7, or "
     "a 502). A perfect drain does not help: these requests were never accepted.",
     {{unknown,
       "It closes its listener, or answers 503, as soon as the signal comes.",
       "Go on serving for longer than the lag, and then drain. A `preStop` sleep does this with no change "
       "to the code; `--pre-stop` tries it."},
      {go,
       "`Shutdown` closes the listener at once.",
       "Sleep for longer than the lag before `server.Shutdown`, or add a `preStop` sleep."},
      {node,
       "`server.close` closes the listener at once.",
       "Wait for longer than the lag before `server.close`, or add a `preStop` sleep."},
      {python, "",
       "Go on serving for longer than the lag before you stop the server, or add a `preStop` sleep."},
      {jvm, "",
       "In the shutdown hook, sleep for longer than the lag before you stop the server; or add a `preStop` "
       "sleep."},
      {ruby, "",
       "Add a `preStop` sleep that is longer than the lag."},
      {cpp, "",
       "Start a timer on the signal, and close the acceptor when it fires; or add a `preStop` sleep."}}},

    {FindingId::backlog_reset, Severity::warning,
     "Requests were reset unread. An error if they were sent before the signal.",
     "The kernel completes connections before the server accepts them. Those still in that backlog when "
     "the listener closes are reset (curl 56, or a 502). They never ran, so they are safe to send again, "
     "but the client cannot know that. This is an error for requests that were sent before the signal, and "
     "a warning for later ones that had to wait.",
     {{unknown,
       "All its workers were busy, or it stopped accepting and left the listener open.",
       "On the signal accept what is waiting, then close the listener at once. Or stop the traffic first, "
       "with a `preStop` sleep."},
      {go,
       "Something limits accepts, such as `netutil.LimitListener`.",
       "Limit work inside the handlers, so that `Shutdown` knows of every request."},
      {node,
       "Synchronous work blocks the event loop, so connections wait unaccepted.",
       "Move that work to a worker thread, or stop the traffic first with a `preStop` sleep."},
      {python, "",
       "On the signal accept what is waiting, and then close the listener. Or stop the traffic first with a "
       "`preStop` sleep."},
      {jvm, "",
       "Raise the connector's limit on connections, or stop the traffic first with a `preStop` sleep."},
      {ruby, "",
       "Call `accept_nonblock` until nothing is waiting, and then close the listener. Or stop the traffic "
       "first with a `preStop` sleep."},
      {cpp, "",
       "Accept without blocking until `would_block`, and close the acceptor straight after."}}},

    {FindingId::no_close_notice, Severity::warning,
     "It went on serving a keep-alive connection without saying `Connection: close`.",
     "A client reuses a connection until it is told not to. A busy one keeps the draining server alive, "
     "and the request that meets the final close is lost. Taking the server out of a balancer does not "
     "end connections that are already open.",
     {{unknown,
       "It closes the listener, but treats open connections as before.",
       "Send `Connection: close` with every response after the signal, and close idle connections."},
      {go,
       "It closes the listener itself, or sleeps, with keep-alive still on.",
       "Use `server.Shutdown`. Call `SetKeepAlivesEnabled(false)` before any wait."},
      {node,
       "`server.close` leaves alone the connections that are busy at that moment.",
       node_drain},
      {python, "",
       "Once the signal has come, add `Connection: close` to every response, and close idle connections."},
      {jvm, "",
       "Once shutdown has begun, add `Connection: close` in a filter."},
      {ruby, "",
       "Once the signal has come, add `Connection: close` in a Rack middleware."},
      {cpp, "",
       "Call `response.keep_alive(false)` while draining, and close after the write."}}},

    {FindingId::no_goaway, Severity::warning,
     "It went on serving an HTTP/2 connection without sending GOAWAY.",
     "GOAWAY tells the client to open no more streams here, and which ones were never started. Without it "
     "the client keeps using the connection, and when that closes it cannot tell which calls are safe to "
     "repeat.",
     {{unknown,
       "It closes the listener, but not its HTTP/2 sessions.",
       "Send GOAWAY on each connection, finish the streams that it covers, and then close."},
      {go,
       "`h2c.NewHandler` hijacks its connections, so `Shutdown` does not see them.",
       "Use `Protocols.SetUnencryptedHTTP2` (Go 1.24), or call `http2.ConfigureServer` and wait for the "
       "handlers yourself."},
      {node,
       "`server.close` alone leaves open sessions as they are.",
       "Collect sessions from the `session` event, and call `session.close` on each."},
      {cpp, "",
       "With nghttp2 call `nghttp2_submit_shutdown_notice`, then `nghttp2_submit_goaway`."}}},

    {FindingId::stays_ready, Severity::warning,
     "Its readiness probe went on succeeding after the signal.",
     "A balancer that goes by health checks keeps sending traffic until one fails, so the wait before the "
     "drain gains nothing. Kubernetes takes a deleted pod out whatever its probe says; there this is "
     "harmless.",
     {{unknown,
       "The readiness route does not know of the signal.",
       "Answer it with 503 from the signal on. Keep liveness and all other routes as they are."},
      {go, "",
       "Answer 503 once the context from `signal.NotifyContext` is done."},
      {node, "",
       "Set a flag in the signal handler, and answer 503 when it is set."},
      {python, "",
       "Set a flag in the signal handler, and answer 503 when it is set."},
      {jvm, "",
       "Set a flag at the start of the shutdown hook, and answer 503 when it is set."},
      {ruby, "",
       "Have the pre-stop hook create a file, and answer 503 while it exists."},
      {cpp, "",
       "Set a flag when the `signal_set` fires, and answer 503 when it is set."}}},
  };
  // clang-format on
}

}  // namespace stopdrill

#include "judge/catalogue_entries.hpp"

namespace stopdrill {

std::vector<Entry> request_entries() {
  using enum Runtime;
  // clang-format off
  return {
    {FindingId::dropped, Severity::error,
     "A request got no response.",
     "The process ended, or closed the connection, while a handler was still at work. It may have no "
     "handler for the signal, or one that does not wait; or its own drain deadline ran out. The client "
     "sees an empty reply (curl 52) or a reset (curl 56), and a proxy turns either into a 502. Nobody can "
     "tell whether the work was done, so a POST cannot safely be tried again. A request that it accepts "
     "after the signal is owed an answer too.",
     {{unknown,
       "Its handler does not wait for the requests, or it drains only on another signal.",
       "On the signal, close the listener, wait for the requests in flight, and only then exit. If it drains "
       "on another signal, try that with `--signal`."},
      {go,
       "Main returns when `ListenAndServe` does, which is before `Shutdown` has finished; or the handler "
       "calls `Close` or `os.Exit`.",
       "Catch the signal with `signal.NotifyContext`, call `server.Shutdown`, and let main return only "
       "after it does."},
      {node,
       "The handler calls `process.exit` or `closeAllConnections` too soon.",
       node_drain},
      {python,
       "The server does not drain, as development servers do not; or the app's handler exits at once.",
       "On the signal close the listener, and wait for the threads or tasks that serve requests. Or use a "
       "production server that does so, and leave the signal to it."},
      {jvm,
       "The JVM halts when its shutdown hooks end, and none of them waits for the requests.",
       "Add a shutdown hook that stops the server and waits, such as `HttpServer.stop(seconds)`, or turn on "
       "the framework's graceful shutdown."},
      {ruby,
       "A `trap` of the app's exits at once, or has replaced the server's.",
       "On the signal close the listener, and join the threads that serve requests. If the server does so "
       "itself, leave TERM to it and clean up in `at_exit`."},
      {cpp,
       "The handler calls `exit` or `io_context::stop`, which abandons pending work.",
       "Wait on a `signal_set`, close the acceptor and the idle connections, and let `io_context::run` "
       "return by itself."},
      behind_shell,
      behind_npm,
      behind_init}},

    {FindingId::truncated, Severity::error,
     "A response was cut short.",
     "The response had begun, so the client already holds a 200. With a length or with chunks it can see "
     "the cut (curl 18). If the handler was cancelled and ended its response properly, or a proxy speaks "
     "HTTP/1.0 to the target, half a body looks like a success.",
     {{unknown,
       "It exits, or cancels its handlers, while a response is still being written.",
       "Count a request as in flight until its last byte is written to the socket, and exit only after that."},
      {go,
       "Main does not wait for `Shutdown`, or `BaseContext` is the signal's context, which cancels every "
       "handler.",
       "Catch the signal, wait for `server.Shutdown`, and keep the signal's context out of `BaseContext`."},
      {node,
       "`process.exit`, `closeAllConnections` or `server.close` runs before the response is flushed.",
       node_drain},
      {python, "",
       "On the signal close the listener, and wait for the threads or tasks that are still writing."},
      {jvm, "",
       "In a shutdown hook stop the server, and wait for longer than the longest response."},
      {ruby, "",
       "On the signal close the listener, and join the threads that are still writing."},
      {cpp,
       "It exits with a write pending, or closes a socket that has unread input, which resets it.",
       "Wait for the last `async_write`, shut down the sending side, read to the end, and then close."},
      behind_shell,
      behind_npm,
      behind_init}},

    {FindingId::wrong_response, Severity::error,
     "A request got a different response during shutdown.",
     "The server went on answering, but took away what its handlers need: their context, a pool, an "
     "executor. The client gets a well-formed error, usually a 500. This covers requests in flight, and "
     "those that it accepts after the signal. A control run with the same traffic and no signal did not "
     "show it.",
     {{unknown,
       "The signal cancels running handlers, or closes something that they use, before they finish.",
       "Stop in this order: close the listener, wait for the requests, then cancel and close the rest."},
      {go,
       "Request contexts derive from the signal's context through `BaseContext`, or a pool is closed "
       "before `Shutdown` returns.",
       "Leave `BaseContext` alone, and cancel or close things only after `server.Shutdown` has returned."},
      {node,
       "The signal handler closes a client or aborts a controller at the same time as `server.close`.",
       "Close clients and abort controllers only after the last response has emitted `close`."},
      {python,
       "A signal handler of the app's closes pools or cancels tasks at once.",
       "Close pools and cancel tasks only after the last request has ended."},
      {jvm,
       "Shutdown hooks run at the same time, so one closes a pool or an executor while the server drains.",
       "Use one hook, which stops the server first and closes the rest afterwards."},
      {ruby,
       "A `trap` closes connections at once.",
       "Clean up in `at_exit`, after the last request has ended."},
      {cpp,
       "The signal cancels the handlers' operations, and they answer `operation_aborted` with an error.",
       "Cancel only the acceptor and the reads of idle connections."}}},

    {FindingId::dependency_closed, Severity::error,
     "After the signal it hung up on a dependency that a request was waiting for.",
     "stopdrill held back a reply from the database, cache or upstream. The target closed that connection "
     "after the signal, and answered its own client with an error. It shuts down in the wrong order. "
     "Closing an idle pooled connection is no fault.",
     {{unknown,
       "It closes its clients when the signal comes, and not when the drain has ended.",
       "Close pools and clients last, after the final response."},
      {go,
       "A client is closed beside `Shutdown`, or its calls use the signal's context.",
       "Call `Close` after `server.Shutdown` has returned, and pass the request's context to queries."},
      {node,
       "The signal handler calls `disconnect` or `end` on the client at once.",
       "Close the client only after the last response has emitted `close`."},
      {python,
       "A signal handler calls `pool.disconnect` or the like at once.",
       "Close pools only after the last request has ended."},
      {jvm,
       "The pool has a shutdown hook of its own, and hooks run at the same time.",
       "Close the pool from the hook that stops the server, afterwards."},
      {ruby,
       "A `trap` disconnects the pool at once.",
       "Disconnect in `at_exit`."},
      {cpp, "",
       "Let the clients outlive the server: destroy them after `io_context::run` has returned."}}},

    {FindingId::unclean_close, Severity::error,
     "A WebSocket ended without a close frame.",
     "The client sees code 1006, and cannot tell a deploy from a broken network. An upgraded connection "
     "has left the HTTP server's care, so that server's drain does not close it properly.",
     {{unknown,
       "It exits without closing its WebSockets.",
       "Keep a list of them. On the signal send each a close frame with code 1001, and wait briefly for "
       "the echo."},
      {go,
       "`Shutdown` neither closes nor waits for hijacked connections.",
       "Send close frames from `RegisterOnShutdown`, and have main wait for those connections with a "
       "`sync.WaitGroup`."},
      {node,
       "`server.close` sends nothing on upgraded sockets.",
       "Keep a list of the WebSockets. On the signal call `close(1001)` on each, and wait briefly for the "
       "echo."},
      {python, "",
       "Keep a list of the WebSockets. On the signal await `close` with code 1001 on each, before you wait "
       "for the handlers."},
      {jvm, "",
       "Close each session with `GOING_AWAY` before the server stops."},
      {ruby,
       "The server does not track hijacked sockets.",
       "Keep a list of them, and close each with code 1001 before the process ends."},
      {cpp, "",
       "Call `async_close(websocket::close_code::going_away)` on each stream, and let it complete."}}},
  };
  // clang-format on
}

}  // namespace stopdrill

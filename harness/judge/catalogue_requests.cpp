#include "judge/catalogue_entries.hpp"

namespace stopdrill {

std::vector<Entry> request_entries() {
  using enum Runtime;
  // clang-format off
  return {
    {FindingId::dropped, Severity::error,
     "A request that the target had read got no response.",
     "The process ended, or closed the connection, while a handler was still at work. The client sees an "
     "empty reply (curl 52) or a reset (curl 56), and a proxy turns either into a 502. Nobody can tell "
     "whether the work was done, so a POST cannot safely be tried again.",
     {{unknown,
       "It has no handler for the signal, or exits without waiting for its requests.",
       "On the signal, close the listener, wait for the requests in flight, and only then exit. Some "
       "servers drain on another signal, as HAProxy does on USR1: try it with `--signal`."},
      {go,
       "Nothing calls `Shutdown`, or main returns when `ListenAndServe` does, which is before `Shutdown` "
       "has finished.",
       "Catch the signal with `signal.NotifyContext`, call `server.Shutdown`, and let main return only "
       "after it does."},
      {node,
       "There is no handler for the signal, or it calls `process.exit` or `closeAllConnections` at once.",
       "In the handler call `server.close`, and exit in its callback."},
      {python,
       "The server does not drain on this signal, or the app has replaced its handler. `http.server` and "
       "Flask's own server never drain; gunicorn does on TERM, but not on INT or QUIT.",
       "Use a server that drains, such as gunicorn or uvicorn, stop it with TERM, and leave that signal to it. "
       "uWSGI needs `--hook-master-start 'unix_signal:15 gracefully_kill_them_all'`."},
      {jvm,
       "The JVM halts when its shutdown hooks end, and none of them waits for the requests.",
       "In Spring Boot set `server.shutdown=graceful`, the default since 3.4. Elsewhere add a shutdown "
       "hook that stops the server and waits, such as `HttpServer.stop(seconds)`."},
      {ruby,
       "A `trap` of the app's has replaced the server's, or `force_shutdown_after` is too short.",
       "Leave TERM to Puma, which drains on it, and clean up in `at_exit`."},
      {cpp,
       "There is no handler for the signal, or it calls `exit` or `io_context::stop`, which abandons "
       "pending work.",
       "Wait on a `signal_set`, close the acceptor and the idle connections, and let `io_context::run` "
       "return by itself."},
      nginx_fast_stop,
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
       "Count a request as in flight until its last byte is written. End an endless stream between two "
       "events."},
      {go,
       "Main does not wait for `Shutdown`, or `BaseContext` is the signal's context, which cancels every "
       "handler.",
       "Wait for `server.Shutdown`, and keep the signal's context out of `BaseContext`. Tell endless "
       "streams to end from `RegisterOnShutdown`."},
      {node,
       "There is no handler for the signal, or `process.exit` or `closeAllConnections` runs before the "
       "response is flushed.",
       "Exit in the callback of `server.close`. Call `end` on each endless stream first."},
      {python,
       "The server does not drain on this signal, or its time limit is shorter than the response.",
       "Stop gunicorn or uvicorn with TERM, and raise `--graceful-timeout` or "
       "`--timeout-graceful-shutdown`."},
      {jvm, "",
       "Set `server.shutdown=graceful`, with a `spring.lifecycle.timeout-per-shutdown-phase` longer than "
       "the response. Complete each `SseEmitter` on `ContextClosedEvent`."},
      {ruby, "",
       "Leave TERM to Puma, and set `force_shutdown_after` and `worker_shutdown_timeout` above the "
       "longest response."},
      {cpp,
       "It exits with a write pending, or closes a socket that has unread input, which resets it.",
       "Wait for the last `async_write`, shut down the sending side, read to the end, and then close."},
      nginx_fast_stop,
      behind_shell,
      behind_npm,
      behind_init}},

    {FindingId::wrong_response, Severity::error,
     "Admitted work was answered otherwise than it is without a signal.",
     "The server waited for its handlers, but took away what they need: their context, a pool, an "
     "executor. The client gets a well-formed error, usually a 500. A control run with the same traffic "
     "and no signal did not show it.",
     {{unknown,
       "The signal cancels running handlers, or closes something that they use, before they finish.",
       "Stop in this order: close the listener, wait for the requests, then cancel and close the rest."},
      {go,
       "Request contexts derive from the signal's context through `BaseContext`, or a pool is closed "
       "before `Shutdown` returns.",
       "Leave `BaseContext` alone, and cancel or close things only after `server.Shutdown` has returned."},
      {node,
       "The signal handler closes a client or aborts a controller at the same time as `server.close`.",
       "Move that into the callback of `server.close`."},
      {python,
       "A signal handler of the app's closes pools or cancels tasks at once.",
       "Move that to the lifespan's shutdown, aiohttp's `on_cleanup` or gunicorn's `worker_exit`, which "
       "run after the drain."},
      {jvm,
       "Shutdown hooks run at the same time, so one closes a pool or an executor while the server drains.",
       "Use one hook that stops the server first. In Spring, leave the closing to `@PreDestroy`."},
      {ruby,
       "A `trap` closes connections at once, or `force_shutdown_after` raises an error in running "
       "requests.",
       "Clean up in `at_exit`, and set `force_shutdown_after` above the longest request."},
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
       "Call it in the callback of `server.close`."},
      {python,
       "A signal handler calls `pool.disconnect` or the like at once.",
       "Close pools in the lifespan's shutdown, aiohttp's `on_cleanup` or gunicorn's `worker_exit`."},
      {jvm,
       "The pool has a shutdown hook of its own, and hooks run at the same time.",
       "Close it from the hook that stops the server, afterwards. In Spring make it a bean, and set "
       "`server.shutdown=graceful`."},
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
       "With `ws`, call `close(1001)` on each of `wss.clients`, and not `terminate`."},
      {python,
       "With no handler, TERM ends the process before anything is sent.",
       "With `websockets`, leave the `serve` block on the signal. With aiohttp, close each socket in "
       "`on_shutdown`."},
      {jvm, "",
       "Close each session with `GOING_AWAY` before the server stops; in Spring, on `ContextClosedEvent`."},
      {ruby,
       "Puma does not track hijacked sockets.",
       "Keep a list of them, and close each with code 1001 before the process ends."},
      {cpp, "",
       "Call `async_close(websocket::close_code::going_away)` on each stream, and let it complete."}}},
  };
  // clang-format on
}

}  // namespace stopdrill

<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="abrupt" package="stopdrill" id="0" tests="2" failures="1" errors="0" skipped="0" time="0.700" timestamp="2026-01-02T03:04:05" hostname="localhost">
    <properties><property name="verdict" value="fail"/></properties>
    <testcase classname="abrupt" name="quiet" time="0.402"/>
    <testcase classname="abrupt" name="handler" time="0.401">
      <failure type="dropped" message="3 in flight: 3 empty reply (curl 52)">dropped: 3 of 3 requests that the server had read got no response.
It closed its listener 1 ms after SIGTERM, and died of SIGTERM after 1 ms.
Behind nginx each of these is a 502.
Cause (C++): It has no handler for the signal.
Fix: Wait on a `signal_set`, close the acceptor and the idle connections, and let `io_context::run` return by itself.
More: `stopdrill explain dropped`
Run it again:
  stopdrill run \
  --path &quot;/slow?ms=300&quot; \
  -- stopdrill-target abrupt
</failure>
    </testcase>
    <system-out>GET /slow?ms=300 on 127.0.0.1:8080
dropped: 3 of 3 requests that the server had read got no response.
It closed its listener 1 ms after SIGTERM, and died of SIGTERM after 1 ms.
Behind nginx each of these is a 502.
Cause (C++): It has no handler for the signal.
Fix: Wait on a `signal_set`, close the acceptor and the idle connections, and let `io_context::run` return by itself.
More: `stopdrill explain dropped`
quiet: ok. With no work in flight: exited 0 after 2 ms
handler: FAIL. With requests in their handlers: 3 in flight: 3 empty reply (curl 52)
Run it again:
  stopdrill run \
  --path &quot;/slow?ms=300&quot; \
  -- stopdrill-target abrupt
</system-out>
    <system-err>listening on 127.0.0.1:8080</system-err>
  </testsuite>
</testsuites>

<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="drain" package="stopdrill" id="0" tests="2" failures="0" errors="0" skipped="0" time="0.700" timestamp="2026-01-02T03:04:05" hostname="localhost">
    <properties><property name="verdict" value="pass"/></properties>
    <testcase classname="drain" name="quiet" time="0.402"/>
    <testcase classname="drain" name="handler" time="0.680"/>
    <system-out>GET /slow?ms=300 on 127.0.0.1:8080
It has shown a drain of 270 ms.
quiet: ok. With no work in flight: exited 0 after 2 ms
handler: ok. With requests in their handlers: 3 in flight: all completed
Run it again:
  stopdrill run \
  --path &quot;/slow?ms=300&quot; \
  -- stopdrill-target drain
</system-out>
    <system-err></system-err>
  </testsuite>
  <testsuite name="abrupt" package="stopdrill" id="1" tests="3" failures="0" errors="0" skipped="0" time="0.700" timestamp="2026-01-02T03:04:05" hostname="localhost">
    <properties><property name="verdict" value="fail"/></properties>
    <testcase classname="abrupt" name="quiet" time="0.402"/>
    <testcase classname="abrupt" name="handler" time="0.401"/>
    <testcase classname="abrupt" name="expect" time="0.000"/>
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
  <testsuite name="surprise" package="stopdrill" id="2" tests="3" failures="1" errors="0" skipped="0" time="0.700" timestamp="2026-01-02T03:04:05" hostname="localhost">
    <properties><property name="verdict" value="pass"/></properties>
    <testcase classname="surprise" name="quiet" time="0.402"/>
    <testcase classname="surprise" name="handler" time="0.680"/>
    <testcase classname="surprise" name="expect" time="0.000">
      <failure type="fail" message="pass, not as expected">It has shown a drain of 270 ms.
Not as expected: the verdict was pass, not fail.
Run it again:
  stopdrill run \
  --path &quot;/slow?ms=300&quot; \
  -- stopdrill-target drain
</failure>
    </testcase>
    <system-out>GET /slow?ms=300 on 127.0.0.1:8080
It has shown a drain of 270 ms.
Not as expected: the verdict was pass, not fail.
quiet: ok. With no work in flight: exited 0 after 2 ms
handler: ok. With requests in their handlers: 3 in flight: all completed
Run it again:
  stopdrill run \
  --path &quot;/slow?ms=300&quot; \
  -- stopdrill-target drain
</system-out>
    <system-err></system-err>
  </testsuite>
  <testsuite name="quick" package="stopdrill" id="3" tests="3" failures="0" errors="1" skipped="1" time="0.700" timestamp="2026-01-02T03:04:05" hostname="localhost">
    <properties><property name="verdict" value="inconclusive"/></properties>
    <testcase classname="quick" name="quiet" time="0.402"/>
    <testcase classname="quick" name="handler" time="0.680"><skipped message="nothing in flight"/></testcase>
    <testcase classname="quick" name="verdict" time="0.000">
      <error type="inconclusive" message="No request outlived the signal. Give a slower route with --path.">No request outlived the signal. Give a slower route with --path.
Run it again:
  stopdrill run \
  --path &quot;/slow?ms=300&quot; \
  -- stopdrill-target drain
</error>
    </testcase>
    <system-out>GET /slow?ms=300 on 127.0.0.1:8080
No request outlived the signal. Give a slower route with --path.
quiet: ok. With no work in flight: exited 0 after 2 ms
handler: no proof. With requests in their handlers: nothing in flight
Run it again:
  stopdrill run \
  --path &quot;/slow?ms=300&quot; \
  -- stopdrill-target drain
</system-out>
    <system-err></system-err>
  </testsuite>
  <testsuite name="broken" package="stopdrill" id="4" tests="1" failures="0" errors="1" skipped="0" time="0.000" timestamp="2026-01-02T03:04:05" hostname="localhost">
    <properties><property name="verdict" value="inconclusive"/></properties>
    <testcase classname="broken" name="run" time="0.000">
      <error type="cannot-run" message="it exited 1 before it listened">no such table
Run it again:
  stopdrill run
</error>
    </testcase>
    <system-out>GET /
Error: it exited 1 before it listened
Run it again:
  stopdrill run
</system-out>
    <system-err>no such table</system-err>
  </testsuite>
</testsuites>

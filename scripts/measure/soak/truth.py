"""The right verdict on a generated server. It follows from the traits, and owes nothing to stopdrill."""

import math

from .traits import LAG_MS, PLATFORMS, Traits

# Requests that take this long overlap under any steady traffic, so that the server is never idle.
OVERLAPPING_MS = 100


def faults(server: Traits) -> list[str] | None:
    """Each way in which it loses work: none if it is correct, and None if that cannot be decided."""
    traffic_ms = PLATFORMS[server.platform].traffic_ms
    endless = traffic_ms == math.inf
    leaves_idle_open = not server.closes_idle and server.framing != "until-close"
    takes_new_work = traffic_ms > 0 and (
        server.delay_ms > 0 or not server.closes_listener or leaves_idle_open
    )
    only_on_idle_connections = server.delay_ms == 0 and server.closes_listener
    # A client cannot tell that from the close of an idle connection, which HTTP allows at any time.
    looks_like_idle_close = only_on_idle_connections and server.error == "hang-up"
    last_answer_ms = min(traffic_ms, server.delay_ms) + server.latency_ms
    drains_all = server.waits_for == "all"
    listens_under_traffic = endless and not server.closes_listener

    found = {
        "stops serving within the lag": traffic_ms == LAG_MS and server.delay_ms < LAG_MS,
        "closes the pool under running work": server.pool == "signal-all",
        "takes new work with the pool closed": (
            server.pool == "signal-new" and takes_new_work and not looks_like_idle_close
        ),
        "waits for nothing": server.waits_for == "nothing",
        "waits for a timer": server.waits_for == "timer",
        "does not wait for new work": (
            server.waits_for == "open-at-signal" and takes_new_work and server.pool != "signal-new"
        ),
        "gives up before its route can answer": (
            server.waits_for == "deadline" and last_answer_ms > server.delay_ms + server.deadline_ms
        ),
        "is held by a reused connection": (
            drains_all and endless and leaves_idle_open and not server.marks_close
        ),
        "never stops taking work": (
            listens_under_traffic
            and (server.cleanup_ms > 0 or (drains_all and server.latency_ms >= OVERLAPPING_MS))
        ),
    }
    undecided = (
        # Every drain has some limit. Whether one that the route fits in is too short is a matter of opinion.
        server.waits_for == "deadline"
        # It exits cleanly at its first idle moment, and the rate of the traffic decides whether one comes.
        or listens_under_traffic
        # It can fail only a request that comes at the instant its listener closes, as a correct server can.
        or (traffic_ms > 0 and (server.pool == "signal-new" or server.waits_for == "open-at-signal"))
    )
    return [fault for fault, present in found.items() if present] or (None if undecided else [])

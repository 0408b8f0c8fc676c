#pragma once

#include "text/names.hpp"

// The names that options, histories and reports share. They are public: never rename an enumerator.
namespace stopdrill {

/// `control` is never chosen by the user: it repeats another drill's traffic with no signal.
BOOST_DEFINE_ENUM_CLASS(DrillName, quiet, handler, keepalive, dependency, upload, head, frozen, download,
                        routing, jobs, silent, stuck, twice, startup, rollout, reload, control)

/// `interrupted` is for a job; the rest are for requests and streams.
BOOST_DEFINE_ENUM_CLASS(Outcome, completed, empty_reply, reset, truncated, refused, timeout, bad_gateway,
                        unavailable, gateway_timeout, wrong_response, interrupted)

BOOST_DEFINE_ENUM_CLASS(FindingId, dropped, truncated, wrong_response, killed, crashed, orphans,
                        refused_while_routed, dependency_closed, cleanup_failed, over_budget, job_interrupted,
                        job_lost, job_repeated, unclean_close, backlog_reset, still_fetching, slow_exit,
                        no_close_notice, no_goaway, stays_ready)

/// From best to worst, so the worst of several is their maximum.
BOOST_DEFINE_ENUM_CLASS(Verdict, pass, inconclusive, fail)

BOOST_DEFINE_ENUM_CLASS(Protocol, http, https, h2, h2c, grpc, websocket, sse)

inline bool is_http2(Protocol protocol) {
  return protocol == Protocol::h2 || protocol == Protocol::h2c || protocol == Protocol::grpc;
}

BOOST_DEFINE_ENUM_CLASS(Via, direct, nginx)

}  // namespace stopdrill

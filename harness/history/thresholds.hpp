#pragma once

#include <cstddef>
#include <cstdint>

#include "text/duration.hpp"

// Every figure on which a verdict depends, with its reason. The defaults of options are in scenario.hpp.
namespace stopdrill::threshold {

// When work is in flight.

/// A server starts a handler within this time of reading its request.
inline constexpr Duration settling = 20ms;
/// A gRPC transport reads a call well before the application does.
inline constexpr Duration grpc_settling = 50ms;
/// With no evidence from the sockets, the time must cover the way to the target too.
inline constexpr Duration settling_unseen = 100ms;
/// A worker logs a job's start before it can protect the job. Correct workers lose one that is younger.
inline constexpr Duration job_settling = 100ms;
/// A request that waits unread for this long is in a queue, and not merely on its way.
inline constexpr Duration queued = 100ms;
/// A target that is runnable may only be waiting for a processor, so it gets this long to read a request.
inline constexpr Duration starved = 1s;

// The excuses.

/// A server may read and discard a request for this long after closing its listener. A client also learns
/// within this time that the server closed an idle connection just as it was used.
inline constexpr Duration closing_race = 100ms;
/// A dying process closes its connections one by one before its exit shows. A loss this near the signal or
/// the exit needs no control.
inline constexpr Duration same_moment = 50ms;
/// Each open connection adds this much to a close, and to one turn of our loop.
inline constexpr Duration per_connection = 50us;
/// A body that differs only in numbers, or whose words vary anyway, is a fault if the probability that all
/// the different responses came after the signal by chance is below this.
inline constexpr double chance = 0.001;

// Proof.

/// Work must outlive the signal, and the exit of an idle target, by more than a scheduler's delay.
inline constexpr Duration least_drain = 50ms;
/// A drain that polls notices the end of its work up to this much late. A longer wait is another timer.
inline constexpr Duration drain_tick = 200ms;
/// A listener that closes this soon after the signal shows that the event loop was not blocked.
inline constexpr Duration prompt_close = 25ms;
/// Requests that run one after another end a latency apart; this share of it allows for noise.
inline constexpr double serial_spacing = 0.75;
/// Of two requests at once, the second takes twice as long if they run one after another.
inline constexpr double serial_latency = 1.5;
/// A route that ignores a hold answers within this multiple of its latency.
inline constexpr double latency_spread = 1.25;
/// A route this slow can be caught in flight, so only a busy machine makes a drill miss it.
inline constexpr Duration catchable = 150ms;
/// If our event loop pauses for this long, it has missed the time to send a request.
inline constexpr Duration stall = 45ms;
/// A stall matters if it falls among the last arrivals, which show whether the target finishes what it
/// accepts.
inline constexpr Duration last_arrivals = 100ms;

// Causes.

/// A program that acts within this time of the signal has not waited. Nobody sets a shorter deadline, and an
/// exit on a busy machine can take nearly as long.
inline constexpr Duration at_once = 150ms;
/// A response that comes faster than a megabyte a second waits for the socket, not for its handler.
inline constexpr Duration time_per_flushed_byte = 1us;
/// A cut this long after the signal comes from a deadline, however large the response is.
inline constexpr Duration longest_flush_cut = 900ms;

// Warnings.

/// An exit later than this after the last work is `slow-exit`; runtimes take less to clean up.
inline constexpr Duration slow_exit = 3s;
/// A readiness route that succeeds for longer after the signal is `stays-ready`.
inline constexpr Duration stays_ready = 500ms;

// Traffic.

/// Between arrivals, and between the requests on a reused connection: often enough to catch a short timer.
inline constexpr Duration arrival_period = 25ms;
/// Added to that period once four times -c are open, so that the load grows only slowly.
inline constexpr Duration sparse_arrivals = 200ms;
/// One request ends this much before the others, so that a target which exits with its first answer cuts
/// them.
inline constexpr Duration head_start = 15ms;
/// After the target has exited, a few refusals prove as much as many.
inline constexpr Duration arrivals_after_exit = 100ms;
/// How much longer than the drill a control sends, so that it reaches any limit that the drill reached.
inline constexpr Duration control_extra = 1s;
/// Between readiness checks during the lag, and between the two signals of `twice`.
inline constexpr Duration health_period = 100ms;
inline constexpr Duration second_signal = 25ms;
/// Each hold takes three descriptors and a stalled reader takes memory, and a few prove as much as many.
inline constexpr int most_holds = 64;
inline constexpr int most_readers = 4;
/// A worker that takes on this many jobs at once is tested with none waiting.
inline constexpr int most_jobs = 100;
/// Less than this vanishes into the kernel's buffers, however slowly it is read.
inline constexpr std::uint64_t least_download = 128 << 10;
/// Above this -c, requests go on bare connections, where libcurl would take twice the time.
inline constexpr int large_load = 256;
/// Warm connections are opened only if a readiness check is this quick, and are waited for this long: a
/// server with one thread answers no second connection while the first is open.
inline constexpr Duration slowest_warm_up = 200ms;
inline constexpr Duration warm_up_wait = 30ms;
/// A WebSocket server should close the connection after its close frame, but some wait for us.
inline constexpr Duration websocket_close = 20ms;
/// An event stream that is still open after this long counts as endless.
inline constexpr Duration endless_stream = 2s;

// Bodies.

/// Words are taken from this much of a decoded body, at a few milliseconds a MiB.
inline constexpr std::size_t most_body_bytes = 4 << 20;
/// From this length on, a few digits more or less hardly change a body's size, so that is compared more
/// closely.
inline constexpr std::size_t sized_body = 256;
/// A word that no undisturbed body has needs a control once this many responses all have it.
inline constexpr std::size_t least_with_new_word = 4;
/// These bound the tokens of one body and of one drill, and so the size of a report.
inline constexpr std::size_t most_tokens = 16'384;
inline constexpr std::size_t most_tokens_a_drill = 1 << 20;

// How often we poll. A time in a history is late by at most one period.

/// The sockets: the first poll, while requests are being read, after `quick_looks_for` with none, and at
/// most.
inline constexpr Duration first_look = 200us;
inline constexpr Duration quick_look = 500us;
inline constexpr Duration slow_look = 2ms;
inline constexpr Duration slowest_look = 50ms;
inline constexpr Duration quick_looks_for = 200ms;
/// The listener and the arrivals.
inline constexpr Duration listener_look = 5ms;
/// Whether a stopping target is asleep. It takes a read of /proc for each thread.
inline constexpr Duration sleep_look = 10ms;
inline constexpr Duration rarest_sleep_look = 30ms;

// Starting.

/// An admin port may open before the real one, so we wait this long before we test a listener on another port
/// than the one given. The longer time applies if the command names {port}, or there are several listeners.
inline constexpr Duration lone_listener = 700ms;
inline constexpr Duration stray_listener = 3s;
/// A readiness check whose body has been coming for this long is a stream, and counts as answered.
inline constexpr Duration streaming_probe = 50ms;
/// A slow start must not delay every other scenario. These limit how long others wait for it to bind its
/// ports, and how long it counts as starting. If instances then clash, the drill is run again alone.
inline constexpr Duration may_take_ports = 500ms;
inline constexpr Duration counts_as_starting = 2s;
/// Above this -c, one drill takes most of our descriptors, so such drills run in turn.
inline constexpr int heavy_load = 500;

// How long we wait.

/// For pre-fork workers, which gunicorn starts 100 ms apart: a pause, their least age, and the limit.
inline constexpr Duration fork_pause = 150ms;
inline constexpr Duration worker_age = 130ms;
inline constexpr Duration workers_start = 1500ms;
/// For the target to see that we have hung up, and for a crash that our requests caused to show.
inline constexpr Duration becomes_idle = 10ms;
inline constexpr Duration death_shows = 500ms;
/// For a step that takes the kernel or nginx a moment: an accept, a freeze, a request passed on.
inline constexpr Duration brief_step = 200ms;
inline constexpr Duration slow_step = 2s;
/// For the connections of a target that has gone to end.
inline constexpr Duration last_answers = 5s;
/// For descendants to follow the main process. One that is still runnable gets `slow_step` more.
inline constexpr Duration orphan_wait = 200ms;
/// For the processes of a reload to stop changing.
inline constexpr Duration reload_settles = 1s;
/// For a repeated job, when the log has no ids that tell it from the last one.
inline constexpr Duration repeat_window = 500ms;

}  // namespace stopdrill::threshold

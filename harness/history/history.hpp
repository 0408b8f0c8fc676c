#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "history/drill_traits.hpp"
#include "history/hold_kinds.hpp"
#include "history/process.hpp"
#include "scenario/names.hpp"
#include "text/duration.hpp"
#include "text/signal.hpp"

namespace stopdrill {

/// A moment on one drill's monotonic clock, which starts with the drill.
using Time = Duration;

/// The response header in which our proxy gives its connection number and the bytes that it sent upstream.
inline constexpr std::string_view proxy_header = "x-stopdrill-proxy";

/// The hash of a word of a response body, or of a word with the one before it. It is odd if there is a digit
/// in it, as in a count, a clock or an id.
using Token = std::uint32_t;
using Tokens = std::vector<Token>;  ///< Sorted.

/// A request, a stream, or one run of a job.
struct Work {
  std::string job;              ///< A job's id; empty for a request.
  bool by_replacement = false;  ///< The job ran on the instance that followed the stopped one.
  HoldKind hold = HoldKind::none;
  std::size_t request = 0;  ///< Which of `Scenario::requests` it is.
  bool reused = false;      ///< Sent on a connection that had served a request before.

  Time sent{};                   ///< For a job, when it started.
  std::optional<Time> read;      ///< First seen read by the target, or started.
  std::optional<Time> settled;   ///< Seen still open a settling time after `read`.
  std::optional<Time> released;  ///< We ended its hold.
  std::optional<Time> answered;  ///< The response began.
  Time ended{};

  Outcome ending = Outcome::timeout;  ///< How it ended, as the client saw it.
  int curl = 0;
  int status = 0;
  std::optional<int> grpc_status;
  std::optional<int> close_code;  ///< Of a WebSocket's close frame.
  std::uint64_t length = 0;       ///< Of the response body.
  std::uint32_t digest = 0;       ///< CRC-32 of the response body.
  std::optional<std::uint32_t>
      normalized_digest;  ///< The same once decoded, without its numbers, clocks and ids.
  Tokens lacks;           ///< With `normalized_digest`: how the body differs from `DrillRecord::tokens`.
  Tokens adds;
  bool body_matched = true;     ///< By --expect-body.
  bool event_stream = false;    ///< The response is `text/event-stream`.
  bool close_notice = false;    ///< The response said `Connection: close`, or a GOAWAY came.
  bool unprocessed = false;     ///< Certainly never run: no connection, a refused stream, or past GOAWAY.
  bool upstream_reset = false;  ///< The proxy says that the target reset the connection.
  std::string detail;           ///< nginx's reason, or the protocol's.
};

BOOST_DEFINE_ENUM_CLASS(
    EventKind,
    started,            // the target's process exists
    listening,          //
    ready,              //
    hook_began,         // the pre-stop hook
    hook_ended,         // detail: why it failed, if it did
    proved,             // the state that the drill wants has been reached
    none_waiting,       // the worker had started every job
    queued,             // behind the proxy, a request has had to wait unread
    frozen,             //
    signal,             // just before sending; detail: its name
    delivered,          // just after sending the first
    listener_open,      // last seen so
    listener_closed,    //
    idle_left_open,     // our idle connection has outlived the listener
    routing_ended,      // no new work is sent from here on
    stalled,            // we were kept off the processor just before that
    stayed_ready,       // the last readiness probe that succeeded after the signal
    unready,            // the first that did not
    goaway,             //
    served_again,       // a draining target took more on a connection, with no notice
    dependency_closed,  // hung up while a reply was held; detail: its name
    killed,             // SIGKILL at the end of the grace period
    exited,             //
    swept,              // we killed the orphans
    log_matched,        // the next --expect-log; detail: the pattern
    after_failed,       // detail: how, and its last output
    restart_failed,     // a socket file was left, and the next start failed; detail: its path
    replaced,           // the next instance was started
    switched)           // nginx sends to the next instance only

struct Event {
  Time at{};
  EventKind kind{};
  std::string detail;
};

struct Exit {
  std::optional<int> code;
  std::optional<Signal> signal;
  Duration after{};     ///< Since the first signal.
  bool killed = false;  ///< It was still running when the grace period ended.
  bool out_of_memory = false;
};

/// `exited 1` or `died of SIGSEGV`.
std::string describe(const Exit& exit);

struct LogLine {
  Time at{};
  std::string text;  ///< Any bytes but a newline.
  bool cut = false;  ///< The rest of a long line was left out.
};

/// The digest of a response body's first bytes.
struct Prefix {
  std::uint64_t length = 0;
  std::uint32_t digest = 0;
};

/// Which drill to run, and how.
struct DrillSpec {
  DrillName name = DrillName::quiet;
  int repeat = 0;
  Signal signal = Signal::term;
  std::optional<Duration> at;
  int attempt = 0;      ///< How many earlier ones failed to reach the drill's state.
  bool again = false;   ///< A second try, alone, to confirm what the first showed.
  bool longer = false;  ///< Work is kept in flight for longer than the target takes to exit when idle.
  std::optional<DrillName> controls;  ///< For `control`: whose traffic it repeats.

  bool operator==(const DrillSpec&) const = default;
};

/// What one lifetime of the target recorded, but for its work.
struct DrillRecord : DrillSpec {
  DrillTraits traits;
  bool alone = false;               ///< No other instance ran meanwhile.
  bool proxied = false;             ///< Its requests went through nginx.
  bool container = false;           //
  bool has_socket_evidence = true;  ///< The target's sockets were in sight, so `Work::read` is proof.
  std::string listener;             ///< The address that was tested.
  std::string setup_failure;        ///< Why the drill could not reach its state, if so.

  std::vector<Event> events;  ///< In order of time.
  std::optional<Exit> exit;   ///< None if it was not asked to stop.
  /// The looks between the signal and the exit that found none of its threads runnable, and those that did.
  /// A busy machine stretches only the time for which it is awake.
  std::vector<Time> asleep;
  std::vector<Time> awake;
  std::vector<Process> tree;       ///< Before the signal; the main process first.
  std::vector<Process> survivors;  ///< When we killed or swept it.
  int open_connections = 0;        ///< Idle or silent ones of ours, when we killed it.
  std::vector<LogLine> log;        ///< The last lines.
  std::uint64_t log_omitted = 0;
  std::vector<std::string> enqueued;  ///< Job ids; the marker last.
  std::vector<Prefix> prefixes;       ///< Of a control's response, at the lengths in doubt.
  Tokens tokens;                      ///< Of the first response body.

  /// The first event of a kind.
  const Event* event(EventKind kind) const;
  std::optional<Time> time_of(EventKind kind) const;

  /// When the target began to stop: at the signal, unless its pre-stop hook made it begin sooner.
  std::optional<Time> drain_began() const;
  /// Whether the target had read the work, and not finished it, by then.
  bool is_in_flight(const Work& work) const;
};

/// What one lifetime of the target recorded. It never changes afterwards.
struct History : DrillRecord {
  std::vector<Work> requests;
};

}  // namespace stopdrill

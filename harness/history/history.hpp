#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

/// The hash of one word of a response body, or of a word together with the one before it. The hash is an odd
/// number if the word has a digit, as counters, clocks and ids do.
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
  std::optional<Time> read;      ///< When we first saw that the target had read or started it.
  std::optional<Time> settled;   ///< When it had stayed open for `threshold::settling` after `read`.
  std::optional<Time> released;  ///< When we ended its hold.
  std::optional<Time> answered;  ///< When the response began.
  Time ended{};

  Outcome ending = Outcome::timeout;  ///< How it ended, as the client saw it.
  int curl = 0;
  int status = 0;
  std::optional<int> grpc_status;
  std::optional<int> close_code;  ///< Of a WebSocket's close frame.
  std::uint64_t length = 0;       ///< Of the response body.
  std::uint32_t digest = 0;       ///< CRC-32 of the response body.
  /// CRC-32 of the decoded body without its numbers, clocks and ids.
  std::optional<std::uint32_t> normalized_digest;
  Tokens lacks;  ///< If there is a `normalized_digest`: how the body differs from `DrillRecord::tokens`.
  Tokens adds;
  bool body_matched = true;     ///< The body matches --expect-body.
  bool event_stream = false;    ///< The response is `text/event-stream`.
  bool close_notice = false;    ///< The response said `Connection: close`, or a GOAWAY came.
  bool unprocessed = false;     ///< Certainly never run: no connection, a refused stream, or past GOAWAY.
  bool upstream_reset = false;  ///< The proxy says that the target reset the connection.
  std::string detail;           ///< nginx's reason, or the protocol's.

  bool is_held() const { return hold != HoldKind::none; }
  /// The part of the exchange that the client kept back.
  Withheld withheld() const { return traits_of(hold).withheld; }
};

BOOST_DEFINE_ENUM_CLASS(
    EventKind,
    started,            // the target's process exists
    listening,          //
    ready,              //
    hook_began,         // the pre-stop hook
    hook_ended,         // detail: why it failed, if it did
    proved,             // the drill has reached the state that it tests
    none_waiting,       // the worker had started every job
    queued,             // behind the proxy, a request has had to wait unread
    frozen,             // SIGSTOP has stopped every process
    signal,             // just before sending; detail: its name
    delivered,          // just after sending the first signal
    listener_open,      // the last time that we saw it open
    listener_closed,    //
    idle_left_open,     // our idle connection has outlived the listener
    routing_ended,      // no new work is sent from here on
    stalled,            // a busy machine had just delayed stopdrill itself
    stayed_ready,       // the last readiness probe that succeeded after the signal
    unready,            // the first readiness probe that failed
    goaway,             //
    served_again,       // a draining target served an open connection again, with no close notice
    dependency_closed,  // the target closed it while we held a reply; detail: its name
    killed,             // SIGKILL at the end of the grace period
    exited,             //
    swept,              // we killed the orphans
    log_matched,        // the next --expect-log; detail: the pattern
    after_failed,       // --after failed; detail: how, and its last output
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
  int attempt = 0;      ///< How many earlier attempts failed to reach the drill's state.
  bool again = false;   ///< A second try, alone, to confirm what the first showed.
  bool longer = false;  ///< Work is kept in flight for longer than the target takes to exit when idle.
  std::optional<DrillName> controls;  ///< For `control`: whose traffic it repeats.

  bool operator==(const DrillSpec&) const = default;
};

/// A connection with no request on it, which the client keeps open through the stop.
enum class OpenConnection {
  none,
  idle,    ///< It has served a request.
  silent,  ///< It has sent nothing.
};

/// What the judge should expect of a drill, where no event shows it. Each drill states it in its own file.
/// It is not saved in the JSON report, so reports must not depend on it.
struct DrillTraits {
  bool is_baseline = false;     ///< Its requests end before the signal, so it shows how an idle target exits.
  bool exit_only = false;       ///< It asks only for a normal exit in time.
  bool keeps_serving = false;   ///< The service stays up through it, so every request must complete.
  bool reloads = false;         ///< Its signal asks for a reload, so no exit is expected.
  bool spans_hook = false;      ///< It tests the traffic from the start of the pre-stop hook.
  bool repeats_signal = false;  ///< It sends the signal a second time, whatever the platform does.
  bool never_releases = false;  ///< It holds a request for ever.
  bool during_start = false;    ///< The signal comes before the target is ready.
  OpenConnection leaves_open = OpenConnection::none;
  /// A drill that tests the drain better. This one counts as proof only if the user has left that one out.
  std::optional<DrillName> weaker_than;
};

/// What one drill recorded, except its requests.
struct DrillRecord : DrillSpec {
  DrillTraits traits;
  bool alone = false;               ///< No other instance ran meanwhile.
  bool proxied = false;             ///< Its requests went through nginx.
  bool container = false;           ///< The target ran in a container.
  bool has_socket_evidence = true;  ///< We could see the target's sockets, so `Work::read` is proof.
  std::string listener;             ///< The address that was tested.
  std::string setup_failure;        ///< Why the drill could not reach its state; empty if it did.

  std::vector<Event> events;  ///< In order of time.
  std::optional<Exit> exit;   ///< None if it was not asked to stop.
  /// The moments between the signal and the exit at which we found none of the target's threads runnable, and
  /// those at which we found one. A busy machine makes only the time awake longer.
  std::vector<Time> asleep;
  std::vector<Time> awake;
  std::vector<Process> tree;       ///< Before the signal; the main process first.
  std::vector<Process> survivors;  ///< What was still running at SIGKILL, or was left as orphans.
  int open_connections = 0;        ///< Our idle or silent connections that were open at SIGKILL.
  std::vector<LogLine> log;        ///< The last lines.
  std::uint64_t log_omitted = 0;
  std::vector<std::string> enqueued;  ///< Job ids. The last job marks the end of the queue.
  std::vector<Prefix> prefixes;       ///< Of a control's response, at each length that may be a cut.
  Tokens tokens;                      ///< Of the first response body.

  /// The first event of a kind.
  const Event* event(EventKind kind) const;
  std::optional<Time> time_of(EventKind kind) const;
  bool was_frozen() const { return event(EventKind::frozen) != nullptr; }
  /// Whether its work is jobs, not requests.
  bool has_jobs() const { return !enqueued.empty(); }

  /// When the target began to stop: at the signal, unless its pre-stop hook made it begin sooner.
  std::optional<Time> drain_began() const;
  /// Whether the target had read the work, and not finished it, by then.
  bool is_in_flight(const Work& work) const;
};

/// What one drill recorded. It never changes afterwards.
struct History : DrillRecord {
  std::vector<Work> requests;
};

/// What became of the jobs that were enqueued.
struct Ledger {
  /// Whether the log names jobs by the ids that we gave them. If not, they can only be counted.
  bool by_id = false;
  int missing = 0;
  int repeated = 0;
  std::vector<std::string> missing_ids;
  std::vector<std::string> repeated_ids;
  /// Whether the replacement is known to have got to the end of the queue.
  bool marker_done = false;

  static Ledger of(const History& history);
};

}  // namespace stopdrill

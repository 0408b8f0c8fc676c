// Every request is owed a good answer. These are the only exceptions, one function each.
#include "history/thresholds.hpp"
#include "judge/stop.hpp"

namespace stopdrill {
namespace {

/// A gRPC server that stops answers CANCELLED to the calls that its application had not yet taken.
bool is_unanswered(const Stop& stop, const Work& work) {
  if (stop.scenario.protocol != Protocol::grpc) return !work.answered;
  return work.grpc_status == 1 || work.ending != Outcome::completed;
}

/// Whether the target refused it without starting on it.
bool is_declined(const Stop& stop, const Work& work) {
  return work.unprocessed || (is_refusal(work) && !stop.is_under_way(work));
}

/// After a freeze, only a target with no signal handler both loses the request and dies of the signal.
bool died_unhandled(const History& history) {
  if (!history.exit || history.exit->killed) return false;
  const Process* server = server_in(history.tree);
  if (server && server->has_own_handler(history.signal)) return false;
  if (history.exit->signal == history.signal) return true;
  // An init turns that death into an exit code; the JVM gives the same code after running its hooks.
  return history.tree.size() > 1 && history.tree[0].runtime == Runtime::init &&
         history.tree[1].runtime != Runtime::jvm &&
         history.exit->code == 128 + static_cast<int>(history.signal);
}

/// We never sent the whole request, or gave up on it ourselves.
bool unfinished(const Stop& stop, const Work& work) {
  if (stop.history.traits.never_releases) return true;
  if (work.ended < stop.notified) return work.is_held() || work.ending == Outcome::timeout;
  if (stop.history.was_frozen()) return work.answered ? is_refusal(work) : !died_unhandled(stop.history);
  if (work.withheld() == Withheld::head && !work.answered) return stop.was_read(work);
  return (work.withheld() == Withheld::head || stop.has_invented_body(work)) && is_refusal(work) &&
         work.sent < stop.drain;
}

/// Whether the target closed a reused connection because of the request: at once, and while still listening.
/// A coincidence will not recur in a second try. A close after the listener's does not count: Tomcat then
/// closes an idle connection when the next request comes, and a client cannot tell that from the race.
bool hung_up_on(const Stop& stop, const Work& work) {
  return !stop.history.proxied && stop.is_late(work) && work.ended - work.sent < stop.settling &&
         work.ended < stop.open_until - stop.settling;
}

/// It was sent as the listener closed, or as the server closed the idle connection that it went on.
bool closing_race(const Stop& stop, const Work& work) {
  if (!is_unanswered(stop, work) || work.unprocessed || stop.history.was_frozen()) return false;
  if (work.reused && !stop.scenario.is_http2())
    return !work.settled && work.ended - work.sent <= threshold::closing_race && !hung_up_on(stop, work);
  const Time taken = stop.was_read(work) ? work.read.value_or(work.sent) : work.sent;
  return !stop.is_within_lag(work) && work.sent >= stop.notified - stop.settling &&
         taken >= stop.open_until - stop.settling &&
         (!work.settled || taken - threshold::closing_race <= stop.closed);
}

/// A stopping target may turn new requests away, once the platform no longer counts on it.
bool refused(const Stop& stop, const Work& work) {
  if (work.ended < stop.notified || !is_declined(stop, work)) return false;
  // A client retries a refused stream by itself, on a new connection.
  const bool stream = work.unprocessed && stop.scenario.is_http2() && !stop.history.proxied &&
                      (work.reused || (work.close_notice && stop.history.traits.keeps_serving));
  return stream || (work.sent >= stop.notified - stop.settling && !stop.is_within_lag(work));
}

/// It waited in the queue of a target that had stopped taking requests.
bool queued_after_stop(const Stop& stop, const Work& work) {
  if (!stop.is_late(work) || !stop.is_routed(work) || stop.is_within_lag(work)) return false;
  if (work.answered || stop.was_read(work)) return false;
  if (!stop.history.has_socket_evidence) return !work.settled;
  // A quick hang-up leaves no time to see the read, so it is no proof that there was none.
  return work.ended - work.sent >= stop.settling ||
         (!work.reused && work.ended >= stop.open_until - stop.settling);
}

/// Production would not have had it waiting there: it was queued behind our hold, or came after the traffic
/// ends.
bool our_queue(const Stop& stop, const Work& work) {
  const bool routed = stop.is_routed(work);
  if (work.ended < stop.notified || (routed && !work.is_held())) return false;
  // What we send during a pre-stop hook stands for long requests, and is owed an answer once it is taken.
  if (stop.is_late(work) && !routed)
    return !work.settled || work.ending == Outcome::completed ||
           work.sent > stop.history.time_of(EventKind::signal);
  if (stop.is_late(work))
    return stop.history.has_socket_evidence && !work.read && !work.unprocessed &&
           work.ended - work.sent >= stop.settling;
  // The application first sees a request when its head is complete, and by then the traffic had ended.
  if (is_declined(stop, work) || (work.withheld() == Withheld::head && !routed)) return true;
  const bool never_started = !stop.was_read(work) || (work.read > stop.drain && !work.settled);
  return stop.history.has_socket_evidence && !stop.history.was_frozen() && !work.answered && never_started;
}

/// Nothing had been done to the target yet.
bool without_signal(const Stop& stop, const Work& work) { return work.ended < stop.notified; }

}  // namespace

std::optional<Excuse> excuse_for(const Stop& stop, const Work& work) {
  if (closing_race(stop, work)) return Excuse::closing_race;
  if (unfinished(stop, work)) return Excuse::unfinished;
  if (refused(stop, work)) return Excuse::refused;
  if (queued_after_stop(stop, work)) return Excuse::queued_after_stop;
  if (our_queue(stop, work)) return Excuse::our_queue;
  if (without_signal(stop, work)) return Excuse::without_signal;
  return std::nullopt;
}

}  // namespace stopdrill

#include <fmt/format.h>

#include "history/thresholds.hpp"
#include "judge/checks.hpp"
#include "judge/phrases.hpp"

namespace stopdrill {
namespace {

/// `3 of 8 requests`, out of those that reached the target and were open during its stop.
std::string share_of(const JudgedHistory& drill, const Requests& some) {
  const auto reached = std::ranges::count_if(drill.history.requests, [&](const Work& work) {
    const Ruling ruling = drill.ruling(work);
    return work.ended >= drill.stop.drain && !work.unprocessed && !ruling.excuse &&
           (work.read || std::ranges::binary_search(some, &work));
  });
  return fmt::format("{} of {}", some.size(),
                     count_of(std::max(some.size(), static_cast<std::size_t>(reached)), "request"));
}

bool are_late(const JudgedHistory& drill, const Requests& requests) {
  return std::ranges::all_of(requests, [&](const Work* work) { return drill.stop.is_late(*work); });
}

/// A fault about these requests, with what the client saw and what the target did meanwhile.
Fault about(FindingId id, const JudgedHistory& drill, const Requests& requests, std::string message) {
  Fault fault{.id = id, .message = std::move(message), .weight = requests.size(), .requests = requests};
  fault.evidence.push_back("The client saw " + list_outcomes(drill, requests) + ".");
  if (const auto stop = describe_stop(drill); !stop.empty()) fault.evidence.push_back(stop);
  const auto told = std::ranges::find_if(requests, [](const Work* work) { return !work->detail.empty(); });
  if (told != requests.end()) fault.evidence.push_back((*told)->detail);
  if (requests.front()->reused && drill.history.event(EventKind::idle_left_open))
    fault.evidence.emplace_back(
        "It came on an idle connection that the server had left open after closing its listener.");
  // On a busy machine the race with a closing listener or connection can last longer than its excuse.
  const Work& first = *requests.front();
  if (requests.size() == 1 && are_late(drill, requests) && !first.unprocessed &&
      first.ended < drill.stop.killed)
    fault.other_cause = OtherCause::race;
  return fault;
}

void dropped(const JudgedHistory& drill, Faults& faults) {
  const History& history = drill.history;
  Requests lost = drill.with(RequestClass::dropped);
  // If it lost every request, it had read at least one of them.
  if (lost.empty() && !drill.has(RequestClass::good)) lost = drill.with(RequestClass::lost_without_evidence);
  // Whether SIGKILL falls inside a request on a reused connection, or between two, is luck: `killed` covers
  // both.
  std::erase_if(lost, [&](const Work* work) {
    return work->sent > drill.stop.closed && work->ended >= drill.stop.killed;
  });
  if (lost.empty()) return;
  const bool read = std::ranges::all_of(lost, [](const Work* work) { return work->read.has_value(); });
  Fault fault = about(FindingId::dropped, drill, lost,
                      fmt::format("{} that {} got no response.", share_of(drill, lost),
                                  read ? "the server had read" : "had reached the server"));
  if ((!history.exit || !history.exit->killed) && are_late(drill, lost))
    fault.evidence.emplace_back("All of them were sent after the signal.");
  if (history.longer && !lost[0]->reused && drill.baseline.idle_exit)
    fault.evidence.push_back(
        fmt::format("It takes {} to exit with no work too, so stopdrill held work for longer.",
                    show(drill.baseline.idle_exit->longest())));
  if (drill.stop.has_invented_body(*lost[0]))
    fault.evidence.emplace_back(
        "stopdrill held them by sending only part of a body. A server that waits only for running handlers "
        "loses real uploads this way. Give a slow --path to test its handlers.");
  if (!history.proxied) fault.evidence.emplace_back("Behind nginx each of these is a 502.");
  faults.push_back(std::move(fault));
}

void truncated(const JudgedHistory& drill, Faults& faults) {
  const Requests cut = drill.with(RequestClass::truncated);
  if (cut.empty()) return;
  if (drill.scenario.protocol == Protocol::websocket)
    return faults.push_back(
        about(FindingId::unclean_close, drill, cut,
              count_of(cut.size(), "WebSocket") + " ended without a close frame (code 1006)."));
  Fault fault = about(FindingId::truncated, drill, cut,
                      fmt::format("{} had begun and {} cut short.", count_of(cut.size(), "response"),
                                  cut.size() == 1 ? "was" : "were"));
  if (drill.bodies.are_identical())
    fault.evidence.push_back(
        fmt::format("The first had {} of {} bytes.", cut[0]->length, drill.baseline.length));
  if (cut[0]->curl == 0 && cut[0]->detail.empty())
    fault.evidence.emplace_back("It looked complete to curl, so a client would not notice.");
  if (std::ranges::none_of(cut, [&](const Work* work) { return drill.is_proved_cut(*work); }))
    fault.other_cause = OtherCause::varying_body;
  faults.push_back(std::move(fault));
}

/// We may see the close of a dependency's connection and the error that it causes in either order. A close
/// that comes later, such as at the exit, is not the cause.
const Event* early_dependency_close(const JudgedHistory& drill, const Requests& wrong) {
  const Event* dependency = drill.history.event(EventKind::dependency_closed);
  const auto came_with = [&](const Work* work) {
    return dependency->at <= work->ended + threshold::same_moment;
  };
  return dependency && std::ranges::any_of(wrong, came_with) ? dependency : nullptr;
}

void wrong_response(const JudgedHistory& drill, Faults& faults) {
  const bool by_status = drill.has(RequestClass::wrong_status);
  const Requests wrong = drill.with(by_status ? RequestClass::wrong_status : RequestClass::wrong_body);
  if (wrong.empty()) return;
  const Work& first = *wrong.front();
  const std::string instead =
      by_status ? fmt::format("{} instead of {}", show(answer_of(first)),
                              drill.baseline.endless ? "a stream" : show(*drill.baseline.answers.begin()))
                : fmt::format("a different body ({} bytes; {} with no signal)", first.length,
                              drill.baseline.length);
  const Event* dependency = early_dependency_close(drill, wrong);
  Fault fault =
      dependency
          ? about(FindingId::dependency_closed, drill, wrong,
                  fmt::format("It closed its connection to {} {} after {}, and {} waiting for it got {}.",
                              dependency->detail,
                              show(drill.after_signal(EventKind::dependency_closed).value_or(0s)),
                              drill.signal(), count_of(wrong.size(), "request"), instead))
          : about(FindingId::wrong_response, drill, wrong,
                  fmt::format("{} that the server had read got {}.", share_of(drill, wrong), instead));
  if (are_late(drill, wrong)) fault.evidence.emplace_back("All of them were sent after the signal.");
  fault.may_be_clash = !dependency;
  if (!by_status)
    fault.other_cause = drill.scenario.request(first.request).expect_body.empty() ? OtherCause::varying_body
                                                                                  : OtherCause::race;
  faults.push_back(std::move(fault));
}

void refused_while_routed(const JudgedHistory& drill, Faults& faults) {
  const Requests refused = drill.with(RequestClass::turned_away);
  if (refused.empty()) return;
  const std::string when =
      drill.history.traits.reloads ? "during the reload"
      : drill.history.traits.keeps_serving
          ? "before nginx had taken it out"
          : "within the routing lag of " + show(drill.scenario.routing_lag().value_or(0s));
  faults.push_back(
      about(FindingId::refused_while_routed, drill, refused,
            fmt::format("It did not serve {} sent {}.", count_of(refused.size(), "request"), when)));
}

/// An error for requests sent before the signal, and a warning for later ones that waited long.
void backlog_reset(const JudgedHistory& drill, Faults& faults) {
  Requests lost = drill.with(RequestClass::reset_in_backlog);
  const bool early = !lost.empty();
  if (!early) lost = drill.with(Excuse::queued_after_stop);
  const auto waited_briefly = [&](const Work* work) {
    // Any wait after its exit is the proxy's, or ours.
    return (early ? drill.stop.drain : std::min(work->ended, drill.stop.exited)) - work->sent <=
           threshold::queued;
  };
  // It must be seen to sleep through the wait: otherwise it, or we, may only have waited for a processor.
  const auto& asleep = drill.history.asleep;
  const auto was_ignored = [&](const Work* work) {
    const auto first = std::ranges::upper_bound(asleep, work->sent);
    if (first == asleep.end()) return asleep.empty() && drill.history.awake.empty();
    const auto later = std::ranges::lower_bound(asleep, *first + threshold::rarest_sleep_look);
    return later != asleep.end() && *later < work->ended;
  };
  if (!early) std::erase_if(lost, [&](const Work* one) { return waited_briefly(one) || !was_ignored(one); });
  if (lost.empty()) return;
  Fault fault = about(FindingId::backlog_reset, drill, lost,
                      fmt::format("{} sent {} {} waited in its backlog, and it never read {}.",
                                  count_of(lost.size(), "request"), early ? "before" : "after",
                                  drill.signal(), lost.size() == 1 ? "it" : "them"));
  fault.other_cause =
      early && std::ranges::all_of(lost, waited_briefly) ? OtherCause::race : OtherCause::none;
  if (early) fault.severity = Severity::error;
  faults.push_back(std::move(fault));
}

void warnings(const JudgedHistory& drill, Faults& faults) {
  if (const auto again = drill.after_signal(EventKind::served_again)) {
    const bool http2 = drill.scenario.is_http2();
    faults.push_back(
        {http2 ? FindingId::no_goaway : FindingId::no_close_notice,
         fmt::format("{} after {}, with its listener closed, it served a new request on an open connection "
                     "and sent no {}.",
                     show(*again), drill.signal(), http2 ? "GOAWAY" : "`Connection: close`")});
  }
  const Time left_open = drill.history.time_of(EventKind::idle_left_open).value_or(Stop::never);
  for (const Work* work : drill.with(Excuse::closing_race))
    if (work->reused && !work->is_held() && work->sent >= left_open &&
        work->ended - work->sent < drill.stop.settling &&
        work->ended < drill.stop.exited - threshold::same_moment)
      faults.push_back(
          {FindingId::no_close_notice,
           "It left an idle connection open after closing its listener, and closed it at the next request.",
           {"A client that does not retry loses that request. Ending the traffic first, with a pre-stop "
            "sleep, avoids this."}});
  if (const auto ready = drill.after_signal(EventKind::stayed_ready); ready > threshold::stays_ready)
    faults.push_back(
        {FindingId::stays_ready, fmt::format("{} still reported ready {} after {}.", drill.scenario.ready,
                                             show(ready.value_or(0s)), drill.signal())});
}

}  // namespace

void check_requests(const JudgedHistory& drill, Faults& faults) {
  for (const auto check : {dropped, truncated, wrong_response, refused_while_routed, backlog_reset, warnings})
    check(drill, faults);
}

}  // namespace stopdrill

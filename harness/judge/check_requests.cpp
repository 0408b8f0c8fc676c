#include <fmt/format.h>

#include "judge/checks.hpp"
#include "judge/phrases.hpp"

namespace stopdrill {
namespace {

using Requests = std::vector<const Work*>;

std::size_t admitted_count(const Case& drill) {
  return static_cast<std::size_t>(std::ranges::count_if(drill.history.requests, [&](const Work& work) {
    return work.ended >= drill.stop_began() &&
           (drill.admitted(work) || (!drill.history.witnessed && work.sent < drill.stop_began()));
  }));
}

/// A fault about these requests, with what the client saw and what the target did meanwhile.
Fault about(FindingId id, const Case& drill, const Requests& requests, std::string message) {
  Fault fault{id, std::move(message), {"The client saw " + tally(requests) + "."}, requests.size()};
  if (const auto story = story_of(drill); !story.empty()) fault.evidence.push_back(story);
  const auto told = std::ranges::find_if(requests, [](const Work* work) { return !work->detail.empty(); });
  if (told != requests.end()) fault.evidence.push_back((*told)->detail);
  return fault;
}

void dropped(const Case& drill, Faults& faults) {
  const History& history = drill.history;
  Requests lost = drill.with(Fate::dropped);
  std::string_view known = "that the server had read";
  if (history.name == Drill::frozen) {
    known = "that had reached the server";
  } else if (drill.has(Fate::unwitnessed) && !drill.has(Fate::served)) {
    lost = drill.with(Fate::unwitnessed);
    known = "sent well before the signal";
  }
  if (lost.empty()) return;
  Fault fault = about(FindingId::dropped, drill, lost,
                      fmt::format("{} of {} {} got no response.", lost.size(),
                                  count_of(std::max(lost.size(), admitted_count(drill)), "request"), known));
  if (!history.event(EventKind::killed) &&
      std::ranges::none_of(lost, [&](const Work* work) { return work->sent < drill.stop_began(); }))
    fault.evidence.emplace_back("All were taken on after the signal.");
  if (drill.has_invented_body(*lost[0]))
    fault.evidence.emplace_back(
        "We held them by withholding a body. If the server waits only for handlers that have begun, real "
        "uploads are lost this way; a slow --path tests its handlers.");
  if (!history.proxied) fault.evidence.emplace_back("Behind nginx each of these is a 502.");
  faults.push_back(std::move(fault));
}

void truncated(const Case& drill, Faults& faults) {
  const Requests cut = drill.with(Fate::truncated);
  if (cut.empty()) return;
  if (drill.scenario.protocol == Protocol::websocket)
    return faults.push_back(
        about(FindingId::unclean_close, drill, cut,
              count_of(cut.size(), "WebSocket") + " ended without a close frame (code 1006)."));
  Fault fault = about(FindingId::truncated, drill, cut,
                      count_of(cut.size(), "response") + " had begun and was cut short.");
  if (cut.size() > 1) fault.message = count_of(cut.size(), "response") + " had begun and were cut short.";
  if (drill.baseline.body && !drill.baseline.endless)
    fault.evidence.push_back(
        fmt::format("The first brought {} of {} bytes.", cut[0]->length, drill.baseline.body->length));
  if (cut[0]->curl == 0 && cut[0]->detail.empty())
    fault.evidence.emplace_back("It looked whole to curl, so a client would not notice.");
  faults.push_back(std::move(fault));
}

void wrong_response(const Case& drill, Faults& faults) {
  const Requests wrong = drill.with(Fate::wrong);
  if (wrong.empty()) return;
  const Work& first = *wrong.front();
  const std::string instead =
      drill.baseline.accepts_status(drill.scenario, first)
          ? fmt::format("another body than with no signal ({} bytes against {})", first.length,
                        drill.baseline.length)
          : fmt::format("{} instead of {}", show(answer_of(first)),
                        drill.baseline.endless ? "a stream" : show(*drill.baseline.answers.begin()));

  // The hang-up and the error that it causes reach us in either order.
  const Event* hung_up = drill.history.event(EventKind::dependency_closed);
  if (hung_up &&
      std::ranges::any_of(wrong, [&](const Work* work) { return hung_up->at <= work->ended + 10ms; }))
    return faults.push_back(
        about(FindingId::dependency_closed, drill, wrong,
              fmt::format("It hung up on {} {} after {}, and {} waiting for it got {}.", hung_up->detail,
                          show(drill.after_signal(EventKind::dependency_closed).value_or(0s)), drill.signal(),
                          count_of(wrong.size(), "request"), instead)));
  faults.push_back(
      about(FindingId::wrong_response, drill, wrong,
            fmt::format("{} of {} that the server had read got {}.", wrong.size(),
                        count_of(std::max(wrong.size(), admitted_count(drill)), "request"), instead)));
  // A body may change once a minute, and just between this drill and the baseline.
  faults.back().may_be_chance = drill.baseline.accepts_status(drill.scenario, first);
}

void refused_while_routed(const Case& drill, Faults& faults) {
  const Requests refused = drill.with(Fate::turned_away);
  if (refused.empty()) return;
  const std::string when =
      drill.history.name == Drill::reload ? "during the reload"
      : drill.history.name == Drill::rollout
          ? "before nginx had taken it out"
          : "within the routing lag of " + show(drill.scenario.routing_lag().value_or(0s));
  faults.push_back(
      about(FindingId::refused_while_routed, drill, refused,
            fmt::format("It did not serve {} sent {}.", count_of(refused.size(), "request"), when)));
}

void warnings(const Case& drill, Faults& faults) {
  if (const Requests lost = drill.with(Fate::backlog); !lost.empty()) {
    faults.push_back(about(FindingId::backlog_reset, drill, lost,
                           fmt::format("It left {} waiting, and never read {}.",
                                       count_of(lost.size(), "request"), lost.size() == 1 ? "it" : "them")));
    if (const auto late = std::ranges::count(drill.with(Fate::raced), Outcome::reset, &Work::wire))
      faults.back().evidence.push_back(
          fmt::format("{} more came in the last moment, which is no fault.", late));
  }
  if (const auto again = drill.after_signal(EventKind::served_again)) {
    const bool http2 = drill.scenario.is_http2();
    faults.push_back(
        {http2 ? FindingId::no_goaway : FindingId::no_close_notice,
         fmt::format("{} after {}, its listener closed, it served a new request on an open connection and "
                     "sent no {}.",
                     show(*again), drill.signal(), http2 ? "GOAWAY" : "`Connection: close`")});
  }
  if (const auto ready = drill.after_signal(EventKind::stayed_ready); ready > 500ms)
    faults.push_back(
        {FindingId::stays_ready, fmt::format("{} still reported ready {} after {}.", drill.scenario.ready,
                                             show(ready.value_or(0s)), drill.signal())});
}

}  // namespace

void check_requests(const Case& drill, Faults& faults) {
  for (const auto check : {dropped, truncated, wrong_response, refused_while_routed, warnings})
    check(drill, faults);
}

}  // namespace stopdrill

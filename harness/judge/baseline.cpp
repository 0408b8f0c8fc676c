#include "judge/baseline.hpp"

#include <fmt/format.h>

#include <map>

namespace stopdrill {
namespace {

bool is_expected(const Scenario& scenario, int status) {
  return std::ranges::count(scenario.expect_status, status) > 0;
}

std::string_view hint_for(const Scenario& scenario, int status) {
  if (status == 401 || status == 403) return "Give credentials with -H";
  if (status == 404) return "Check --path";
  if (status == 405) return "Check -X";
  if (status == 409) return "Put {n} in the request to make each one differ";
  if (status == 415 && scenario.is_http2()) return "If it is a gRPC server, give --protocol grpc";
  if (status == 400 && scenario.is_safe())
    return "Check the request; a WebSocket route needs --protocol websocket";
  return "Check the request";
}

std::string problem_with(const Scenario& scenario, const Work& work, bool endless) {
  const std::string request =
      fmt::format("With no signal, {} {}", scenario.protocol == Protocol::grpc ? "the call" : scenario.method,
                  scenario.path);
  if (work.wire == Outcome::timeout && !endless)
    return fmt::format("{} did not finish in {}. Raise --timeout, or choose another --path.", request,
                       show(scenario.baseline_timeout()));
  if (work.wire != Outcome::completed && !endless)
    return fmt::format("{} already fails: {} (curl {}){}{}.", request, name_of(work.wire), work.curl,
                       work.detail.empty() ? "" : ", ", work.detail);
  if (work.grpc_status.value_or(0) != 0 && !is_expected(scenario, *work.grpc_status))
    return fmt::format("{} already ends with grpc-status {} ({}). Check --path and -d.", request,
                       *work.grpc_status, work.detail);
  if (scenario.protocol == Protocol::websocket)
    return work.status == 101 ? ""
                              : fmt::format("{} is answered {}, not upgraded to a WebSocket. Check --path.",
                                            request, work.status);

  const bool by_status = !scenario.expect_status.empty() && !work.grpc_status;
  if (by_status ? !is_expected(scenario, work.status) : work.status >= 400)
    return fmt::format(
        "{} is already answered {}. {}, or give --expect-status {} if that is the right answer.", request,
        work.status, hint_for(scenario, work.status), work.status);
  if (scenario.protocol == Protocol::sse && !work.event_stream)
    return request + " is not answered with text/event-stream. Check --path, or leave out --protocol sse.";
  if (scenario.protocol == Protocol::grpc && !work.grpc_status && !endless)
    return request + " ends without a grpc-status. If the server is not gRPC, give --protocol h2c or h2.";
  if (!work.body_matched && !endless)
    return request + " is answered with a body that --expect-body does not match.";
  return "";
}

}  // namespace

std::string show(const Answer& answer) {
  return answer.second ? fmt::format("grpc-status {}", *answer.second) : std::to_string(answer.first);
}

Baseline Baseline::of(const Scenario& scenario, const History* quiet) {
  Baseline baseline{.endless = scenario.is_endless()};
  if (!quiet) return baseline;
  if (scenario.is_worker()) return {.problem = quiet->unstaged};
  const auto& requests = quiet->requests;
  bool stable = !requests.empty();
  for (const Work& work : requests) {
    // A stream of messages that outlasts the time-out is one that has no end of its own.
    const bool endless = scenario.protocol == Protocol::grpc && work.length > 0 && !work.grpc_status &&
                         (baseline.endless || work.wire == Outcome::timeout);
    baseline.endless |= endless;
    if (baseline.problem.empty()) baseline.problem = problem_with(scenario, work, endless);
    stable &= work.wire == Outcome::completed && work.digest == requests[0].digest &&
              work.length == requests[0].length;
    baseline.loses |= work.wire != Outcome::completed && work.wire != Outcome::timeout;
    if (work.wire != Outcome::completed && !endless) continue;
    baseline.quickest = baseline.answers.empty() ? work.ended - work.sent
                                                 : std::min(baseline.quickest, work.ended - work.sent);
    baseline.answers.insert(answer_of(work));
    baseline.latency = std::max(baseline.latency, work.answered.value_or(work.ended) - work.sent);
    baseline.length = work.length;
  }
  baseline.steady_length =
      baseline.answers.size() == 1 && !baseline.loses &&
      std::ranges::all_of(requests, [&](const Work& work) { return baseline.accepts_length(work); });
  if (stable) baseline.body = {requests[0].length, requests[0].digest};
  if (baseline.steady_length && !baseline.endless && scenario.expect_body.empty() &&
      requests.front().wording == requests.back().wording)
    baseline.wording = requests.front().wording;
  return baseline;
}

void Baseline::find_rewordings(std::span<History* const> histories) {
  std::map<std::uint32_t, const History*> first_seen;
  for (const History* history : histories)
    for (const Work& work : history->requests) {
      if (!wording || !work.wording || work.wording == wording || !answers.contains(answer_of(work)) ||
          !history->in_flight(work))
        continue;
      if (first_seen.emplace(*work.wording, history).first->second != history)
        rewordings.insert(*work.wording);
    }
}

bool Baseline::accepts_status(const Scenario& scenario, const Work& work) const {
  if (answers.empty() || answers.contains(answer_of(work))) return true;
  if (endless && work.grpc_status && work.length > 0) return true;
  return is_expected(scenario, work.grpc_status.value_or(work.status));
}

bool Baseline::accepts_body(const Scenario& scenario, const Work& work) const {
  if (endless) return true;
  if (!scenario.expect_body.empty()) return work.body_matched || !problem.empty();
  // Another status that the user expects has a body of its own.
  if (!answers.contains(answer_of(work))) return true;
  return body ? work.length == body->length && work.digest == body->digest
              : !steady_length || accepts_length(work);
}

bool Baseline::accepts_length(const Work& work) const {
  const auto [shorter, longer] = std::minmax(length, work.length);
  return longer - shorter <= std::max<std::uint64_t>(longer / 5, 4) && (shorter > 0 || longer == 0);
}

}  // namespace stopdrill

#include "judge/baseline.hpp"

#include <fmt/format.h>

namespace stopdrill {
namespace {

bool is_expected(const Request& request, int status) {
  return std::ranges::count(request.expect_status, status) > 0;
}

std::string_view hint_for(const Scenario& scenario, int status) {
  if (status == 401 || status == 403) return "Give credentials with -H";
  if (status == 404) return "Check --path";
  if (status == 405) return "Check -X";
  if (status == 409) return "Put {n} in the request to make each one different";
  if (status == 415 && scenario.is_http2()) return "If it is a gRPC server, give --protocol grpc";
  if (status == 400 && scenario.is_safe())
    return "Check the request; a WebSocket route needs --protocol websocket";
  return "Check the request";
}

std::string problem_with(const Scenario& scenario, const Work& work, bool endless) {
  const Request& sent = scenario.request(work.request);
  const std::string request = fmt::format(
      "With no signal, {} {}", scenario.protocol == Protocol::grpc ? "the call" : sent.method, sent.path);
  if (work.ending == Outcome::timeout && !endless)
    return fmt::format("{} did not finish in {}. Raise --timeout, or choose another --path.", request,
                       show(scenario.baseline_timeout()));
  if (work.ending != Outcome::completed && !endless)
    return fmt::format("{} already fails: {} (curl {}){}{}.", request, name_of(work.ending), work.curl,
                       work.detail.empty() ? "" : ", ", work.detail);
  if (work.grpc_status.value_or(0) != 0 && !is_expected(sent, *work.grpc_status))
    return fmt::format("{} already ends with grpc-status {} ({}). Check --path and -d.", request,
                       *work.grpc_status, work.detail);
  if (scenario.protocol == Protocol::websocket)
    return work.status == 101 ? ""
                              : fmt::format("{} gets status {}, not a WebSocket upgrade. Check --path.",
                                            request, work.status);

  const bool by_status = !sent.expect_status.empty() && !work.grpc_status;
  if (by_status ? !is_expected(sent, work.status) : work.status >= 400)
    return fmt::format(
        "{} already gets status {}. {}, or give --expect-status {} if that is the right answer.", request,
        work.status, hint_for(scenario, work.status), work.status);
  if (!by_status && work.status / 100 == 3)
    return fmt::format(
        "{} only gets a redirect ({}), so the work behind it is not tested. If it leads to a login, give "
        "credentials with -H. Otherwise give the --path that it leads to, or --expect-status {}.",
        request, work.status, work.status);
  if (!by_status && work.status == 202)
    return request +
           " gets status 202, so its work is done after the response, and nothing checks that work. Give "
           "--after or --expect-log to check it, and --expect-status 202.";
  if (scenario.protocol == Protocol::sse && !work.event_stream)
    return request + " does not get a text/event-stream. Check --path, or leave out --protocol sse.";
  if (scenario.protocol == Protocol::grpc && !work.grpc_status && !endless)
    return request + " ends without a grpc-status. If the server is not gRPC, give --protocol h2c or h2.";
  if (!work.body_matched && !endless) return request + " gets a body that --expect-body does not match.";
  return "";
}

std::optional<IdleExit> idle_exit_of(const Stop& stop) {
  if (stop.drain == Stop::never || stop.exited == Stop::never) return std::nullopt;
  const History& quiet = stop.history;
  const auto woke =
      std::ranges::upper_bound(quiet.awake, quiet.asleep.empty() ? stop.drain : quiet.asleep.back());
  const Time end = woke == quiet.awake.end() ? stop.exited : std::min(*woke, stop.exited);
  const Time closing = stop.open_until == Stop::never ? stop.drain : stop.open_until;
  return IdleExit{std::max<Duration>(end - stop.drain, 0s), std::max<Duration>(end - closing, 0s),
                  quiet.asleep.empty() ? stop.exited - end : 0s};
}

}  // namespace

std::string show(const Answer& answer) {
  return answer.second ? fmt::format("grpc-status {}", *answer.second) : std::to_string(answer.first);
}

Baseline Baseline::of(const Scenario& scenario, const History* quiet) {
  Baseline baseline{.endless = scenario.is_endless()};
  if (!quiet) return baseline;
  if (quiet->has_jobs()) return {.problem = quiet->setup_failure};
  baseline.idle_exit = idle_exit_of(Stop(scenario, *quiet));
  for (const Work& work : quiet->requests) {
    // A stream of messages that outlasts the timeout counts as endless.
    const bool endless = scenario.protocol == Protocol::grpc && work.length > 0 && !work.grpc_status &&
                         (baseline.endless || work.ending == Outcome::timeout);
    baseline.endless |= endless;
    if (baseline.problem.empty()) baseline.problem = problem_with(scenario, work, endless);
    baseline.loses |= work.ending != Outcome::completed && work.ending != Outcome::timeout;
    if (work.ending != Outcome::completed && !endless) continue;
    if (baseline.answers.empty() || work.ended - work.sent < baseline.quickest)
      baseline.quickest = work.ended - work.sent;
    baseline.answers.insert(answer_of(work));
    baseline.latency = std::max(baseline.latency, work.answered.value_or(work.ended) - work.sent);
    baseline.length = work.length;
  }
  return baseline;
}

bool Baseline::accepts_status(const Scenario& scenario, const Work& work) const {
  if (answers.empty() || answers.contains(answer_of(work))) return true;
  if (endless && work.grpc_status && work.length > 0) return true;
  return is_expected(scenario.request(work.request), work.grpc_status.value_or(work.status));
}

}  // namespace stopdrill

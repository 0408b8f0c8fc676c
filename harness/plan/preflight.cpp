#include <fmt/format.h>

#include "drill/drill.hpp"
#include "load/pacer.hpp"
#include "plan/scenario_runner.hpp"
#include "proxy/proxy.hpp"
#include "text/error.hpp"

namespace stopdrill {

void preflight(const Scenario& scenario, const Target& target, Observer& observer) {
  const bool proxied = scenario.via != Via::direct;
  const std::size_t limit = descriptor_limit();
  const std::size_t each = proxied ? 2 : 1;
  if (const std::size_t needed = each * std::size_t(scenario.concurrency) * 103 / 100 + 200; needed > limit)
    throw cannot_run(fmt::format(
        "-c {} needs about {} descriptors, and the hard limit is {}: raise it (ulimit -Hn), or lower -c",
        scenario.concurrency, needed, limit));
  if (scenario.is_worker()) return;

  if (!target.offers().sockets && !target.program().port)
    throw cannot_run(
        "on a remote or rootless engine we cannot see what the container listens on: give --port");
  if (proxied || std::ranges::any_of(scenario.drills, &Drill::needs_proxy, drill_named))
    Proxy::check_installed();
  if (scenario.is_safe()) return;
  for (const Request& request : scenario.requests)
    observer.notice(
        scenario,
        fmt::format("{} {} may change state, and will be sent many times: at most {} in each drill.",
                    request.method, request.path, 4 * scenario.concurrency + Pacer::most_unsafe_arrivals));
}

}  // namespace stopdrill

#include "drill/drills.hpp"
#include "drill/server.hpp"
#include "history/thresholds.hpp"

namespace stopdrill::drills {

/// Sends the reload signal under steady traffic, which goes on until the processes have stopped changing.
void reload(Lifetime& life) {
  ServerDriver server(life);
  server.direct().hang_up();
  if (!server.reached(
          server.stage({}, life.scenario.concurrency, {HoldKind::none, HoldKind::body, HoldKind::head})))
    return;
  Instance& instance = life.instance();
  server.signal();

  bool reloading = true;
  server.keep_sending({}, [&] { return reloading; });
  life.brief.waiting("the reload to settle");
  auto pids = instance.pids();
  Instant changed = Clock::now();
  Instant looked = changed;
  life.loop.within(life.scenario.grace_period(), [&] {
    if (Clock::now() - looked < 20ms) return false;
    looked = Clock::now();
    if (auto now = instance.pids(); now != pids) {
      pids = std::move(now);
      changed = looked;
    }
    return looked - changed > (instance.gone() ? threshold::arrivals_after_exit : threshold::reload_settles);
  });
  reloading = false;
  if (instance.gone())
    life.await_exit();
  else if (life.scenario.is_endless())
    server.load().leave_streams();
  server.await_answers();
  life.site().check();
}

}  // namespace stopdrill::drills

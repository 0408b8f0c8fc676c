// Sends the reload signal under steady traffic, which goes on until the processes have stopped changing.
#include "drill/server_driver.hpp"

namespace stopdrill::drills {
namespace {

void steps(ServerDriver& server) {
  Lifetime& life = server.life;
  server.start();
  if (!life.succeeded(
          server.stage({{HoldKind::none, HoldKind::body, HoldKind::head}, life.scenario.concurrency})))
    return;
  Instance& instance = life.instance();
  server.signal();

  bool reloading = true;
  server.keep_sending({}, [&] { return reloading; });
  life.context.waiting("the reload to settle");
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
    server.await_exit();
  else if (life.scenario.is_endless())
    std::ranges::for_each(server.load().requests(), &Exchange::close_stream);
  server.await_answers();
  life.dependencies().check();
}

}  // namespace

extern const Drill reload{
    .name = DrillName::reload,
    .traits = {.keeps_serving = true, .reloads = true},
    .part_of_all = false,
    .on_server = steps,
};

}  // namespace stopdrill::drills

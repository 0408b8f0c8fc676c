#include "drill/drills.hpp"

#include <algorithm>

namespace stopdrill {
namespace {

struct Row {
  Drill drill;
  void (*on_server)(Lifetime&);
  void (*on_worker)(Lifetime&) = nullptr;
};

// clang-format off
constexpr Row table[] = {
    {Drill::quiet, drills::quiet, drills::quiet_worker},
    {Drill::handler, drills::handler},
    {Drill::keepalive, drills::keepalive},
    {Drill::dependency, drills::held},
    {Drill::upload, drills::held},
    {Drill::head, drills::held},
    {Drill::frozen, drills::frozen},
    {Drill::download, drills::held},
    {Drill::routing, drills::routing},
    {Drill::jobs, nullptr, drills::jobs},
    {Drill::silent, drills::silent},
    {Drill::stuck, drills::stuck},
    {Drill::twice, drills::held, drills::jobs},
    {Drill::startup, drills::startup, drills::startup},
    {Drill::rollout, drills::rollout},
    {Drill::reload, drills::reload},
    {Drill::control, drills::control},
};
// clang-format on

}  // namespace

void run_drill(Lifetime& life) {
  const Row& row = *std::ranges::find(table, life.order.name, &Row::drill);
  (life.scenario.is_worker() ? row.on_worker : row.on_server)(life);
}

}  // namespace stopdrill

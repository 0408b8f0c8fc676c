#include "drill/drills.hpp"

#include <algorithm>

namespace stopdrill {
namespace {

struct Row {
  DrillName drill;
  void (*on_server)(Lifetime&);
  void (*on_worker)(Lifetime&) = nullptr;
};

// clang-format off
constexpr Row table[] = {
    {DrillName::quiet, drills::quiet, drills::quiet_worker},
    {DrillName::handler, drills::handler},
    {DrillName::keepalive, drills::keepalive},
    {DrillName::dependency, drills::held},
    {DrillName::upload, drills::held},
    {DrillName::head, drills::held},
    {DrillName::frozen, drills::frozen},
    {DrillName::download, drills::held},
    {DrillName::routing, drills::routing},
    {DrillName::jobs, nullptr, drills::jobs},
    {DrillName::silent, drills::silent},
    {DrillName::stuck, drills::stuck},
    {DrillName::twice, drills::held, drills::jobs},
    {DrillName::startup, drills::startup, drills::startup},
    {DrillName::rollout, drills::rollout},
    {DrillName::reload, drills::reload},
    {DrillName::control, drills::control},
};
// clang-format on

}  // namespace

void run_drill(Lifetime& life) {
  const Row& row = *std::ranges::find(table, life.order.name, &Row::drill);
  (life.scenario.is_worker() ? row.on_worker : row.on_server)(life);
}

}  // namespace stopdrill

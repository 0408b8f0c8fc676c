#include "drill/drills.hpp"

#include <map>

namespace stopdrill {

void run_drill(Lifetime& life) {
  static const std::map<Drill, void (*)(Lifetime&)> table{
      {Drill::quiet, drills::quiet},         {Drill::handler, drills::handler},
      {Drill::keepalive, drills::keepalive}, {Drill::dependency, drills::held},
      {Drill::upload, drills::held},         {Drill::head, drills::held},
      {Drill::frozen, drills::frozen},       {Drill::download, drills::held},
      {Drill::routing, drills::routing},     {Drill::jobs, drills::jobs},
      {Drill::silent, drills::silent},       {Drill::stuck, drills::stuck},
      {Drill::twice, drills::held},          {Drill::startup, drills::startup},
      {Drill::rollout, drills::rollout},     {Drill::reload, drills::reload},
      {Drill::control, drills::control},
  };
  if (life.order.name == Drill::quiet && life.scenario.is_worker()) return drills::quiet_worker(life);
  if (life.order.name == Drill::twice && life.scenario.is_worker()) return drills::jobs(life);
  table.at(life.order.name)(life);
}

}  // namespace stopdrill

#include "drill/drills.hpp"

namespace stopdrill::drills {

/// Signals halfway through the time that the target took to be ready, or at --at.
void startup(Lifetime& life) {
  life.prepare();
  life.start(!life.scenario.is_worker());
  life.pause("the middle of its start", life.order.at.value_or(life.known.start_time / 2));
  life.recorder.history.tree = survey(life.instance(), life.order.signal);
  life.signal();
  life.await_exit();
}

}  // namespace stopdrill::drills

// Signals while we hold back the end of each request head.
#include "drill/common_steps.hpp"

namespace stopdrill::drills {

extern const Drill head{
    .name = DrillName::head,
    .obstacle = unless_http1,
    .fallback_rank = 2,
    .on_server = [](ServerDriver& server) { signal_under_hold(server, {HoldKind::head}); },
};

}  // namespace stopdrill::drills

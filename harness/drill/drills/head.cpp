// Signals while we hold back the end of each request head.
#include "drill/server_driver.hpp"

namespace stopdrill::drills {

extern const Drill head{
    .name = DrillName::head,
    .obstacle = unless_http1,
    .fallback_rank = 2,
    .on_server = [](ServerDriver& server) { server.signal_under_hold({HoldKind::head}); },
};

}  // namespace stopdrill::drills

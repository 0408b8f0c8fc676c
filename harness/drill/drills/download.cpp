// Signals while we have stopped reading large responses. It shows whether they are sent to their end.
#include "drill/server_driver.hpp"

namespace stopdrill::drills {

extern const Drill download{
    .name = DrillName::download,
    .obstacle = unless_http1,
    .suits = [](const Situation& situation) { return situation.prior.length >= threshold::least_download; },
    .needs_baseline = true,
    .by_default = always,
    .tests_handlers = false,
    .on_server = [](ServerDriver& server) { server.signal_under_hold({HoldKind::reader}); },
};

}  // namespace stopdrill::drills

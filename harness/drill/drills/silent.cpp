#include "drill/drills.hpp"
#include "drill/server.hpp"
#include "history/thresholds.hpp"
#include "traffic/connection.hpp"

namespace stopdrill::drills {

/// Signals while a connection is open that has sent nothing.
void silent(Lifetime& life) {
  ServerDriver server(life, ServerDriver::Way::direct);
  server.direct().hang_up();

  const Address& address = server.found().address;
  Connection wire(life.loop, dial(address),
                  {.data = [](std::string_view) {}, .end = [&wire](Connection::End) { wire.close(); }});
  life.count_connections = [&] { return wire.closed() ? 0 : 1; };
  // Under TCP_DEFER_ACCEPT it is never accepted, and is then no trouble to the target either.
  life.await(
      "the target to accept", threshold::brief_step,
      [&] {
        Sockets* sockets = life.instance().sockets();
        if (!sockets || address.is_unix() || !wire.flushed()) return false;
        sockets->refresh();
        return sockets->connection(address, Address::near_end(wire.fd())).value_or(Socket()).inode != 0;
      },
      1ms);
  life.loop.pass(threshold::settling);
  server.pre_stop();
  server.signal();
  server.await_exit();
}

}  // namespace stopdrill::drills

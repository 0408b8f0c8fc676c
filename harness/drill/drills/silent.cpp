// Signals while a connection is open that has sent nothing.
#include "drill/server_driver.hpp"
#include "traffic/connection.hpp"

namespace stopdrill::drills {
namespace {

void steps(ServerDriver& server) {
  Lifetime& life = server.life;
  server.start(ProxyUse::never);

  const Address& address = server.listener().address;
  Connection connection(life.loop, dial(address), {});
  const auto is_accepted = [&] {
    Sockets* sockets = life.instance().sockets();
    if (!sockets || address.is_unix() || !connection.flushed()) return false;
    sockets->refresh();
    return sockets->connection(address, Address::near_end(connection.fd())).value_or(Socket()).inode != 0;
  };
  // Under TCP_DEFER_ACCEPT it is never accepted, and is then no trouble to the target either.
  life.await("the target to accept", threshold::brief_step, is_accepted, 1ms);
  life.loop.pass(threshold::settling);
  server.run_hook();
  server.signal();
  server.await_end({.count_connections = [&] { return connection.closed() ? 0 : 1; }});
}

}  // namespace

extern const Drill silent{
    .name = DrillName::silent,
    .traits = {.exit_only = true, .leaves_open = OpenConnection::silent},
    .on_server = steps,
};

}  // namespace stopdrill::drills

// Sockets through /proc/PID/net: slower than sock_diag, but open to any user and in any sandbox.
#include <poll.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <map>
#include <sstream>

#include "os/port.hpp"
#include "os/sockets.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {

class ProcSockets : public Sockets {
 public:
  explicit ProcSockets(int pid) : folder_("/proc/" + (pid ? std::to_string(pid) : "self") + "/net/") {}

  void refresh() override { table_.reset(); }

  std::vector<Socket> listeners() override {
    refresh();
    return table().listeners;
  }

  bool listening(const Address& address) override {
    return std::ranges::any_of(table().listeners, [&](const Socket& socket) {
      if (address.is_unix()) return socket.is_bound_to(address.host);
      return socket.local == address || (socket.local.port == address.port && socket.local.is_wildcard());
    });
  }

  std::vector<Socket> connections(const Address& server) override {
    if (server.is_unix())
      throw cannot_run(
          "without the kernel's sock_diag, nothing shows what nginx's Unix connections hold: "
          "use --via direct");
    std::vector<Socket> found;
    for (const auto& [ports, socket] : table().connections)
      if (ports.first == server.port) found.push_back(socket);
    return found;
  }

  std::optional<Socket> connection(const Address& server, const Address& client) override {
    const auto found = table().connections.find({server.port, client.port});
    return found == table().connections.end() ? std::nullopt : std::optional(found->second);
  }

  std::vector<Socket> in_time_wait(int port) override {
    auto found = table().in_time_wait;
    std::erase_if(found, [&](const Socket& socket) { return socket.local.port != port; });
    return found;
  }

 private:
  struct Table {
    std::vector<Socket> listeners;
    std::vector<Socket> in_time_wait;
    std::map<std::pair<int, int>, Socket> connections;
  };

  const Table& table() {
    if (table_) return *table_;
    table_ = std::make_unique<Table>();
    read_tcp("tcp", AF_INET);
    read_tcp("tcp6", AF_INET6);
    read_unix();
    return *table_;
  }

  void read_tcp(const char* file, int family) {
    std::istringstream lines(read_start(folder_ + file));
    for (std::string line; std::getline(lines, line);) {
      std::array<char, 33> hex{};
      unsigned port = 0, peer_port = 0, state = 0;
      Socket socket;
      if (std::sscanf(line.c_str(), "%*d: %32[0-9A-F]:%x %*[0-9A-F]:%x %x %x:%x %*s %*s %*u %*u %" SCNu64,
                      hex.data(), &port, &peer_port, &state, &socket.unsent, &socket.unread,
                      &socket.inode) != 7)
        continue;
      std::array<std::uint32_t, 4> words{};
      std::sscanf(hex.data(), "%8x%8x%8x%8x", &words[0], &words[1], &words[2], &words[3]);
      socket.local = ip_address(family, words.data(), static_cast<int>(port));
      socket.peer_port = static_cast<int>(peer_port);
      if (state == 0x0A) table_->listeners.push_back(socket);
      if (state == 0x06) table_->in_time_wait.push_back(socket);
      if (state == 0x01) table_->connections.emplace(std::pair(socket.local.port, socket.peer_port), socket);
    }
  }

  void read_unix() {
    std::istringstream lines(read_start(folder_ + "unix"));
    for (std::string line; std::getline(lines, line);) {
      std::uint64_t inode = 0;
      int path = 0;
      // The flag 00010000 marks a listener, and the type 0001 a stream.
      if (std::sscanf(line.c_str(), "%*s %*s %*s 00010000 0001 %*s %" SCNu64 " %n", &inode, &path) == 1)
        table_->listeners.push_back(
            {.local = Address::unix_path(line.substr(static_cast<std::size_t>(path))), .inode = inode});
    }
  }

  std::string folder_;
  std::unique_ptr<Table> table_;
};

}  // namespace

std::unique_ptr<Sockets> Sockets::from_proc(int pid) { return std::make_unique<ProcSockets>(pid); }

/// Leaves one byte unread on a connection of our own, and looks for it.
bool Sockets::proc_gives_evidence() {
  const Fd listener = listen_on({});
  const Address server = Address::near_end(listener.get());
  const Fd client = open_socket(AF_INET);
  const auto await = [](const Fd& socket, short event) {
    pollfd state{socket.get(), event, 0};
    if (::poll(&state, 1, 10'000) != 1) fail_to("connect over the loopback interface");
  };
  connect_to(client, server);
  await(listener, POLLIN);
  const Fd accepted =
      checked(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept a connection");
  await(client, POLLOUT);
  ::send(client.get(), "x", 1, MSG_NOSIGNAL);
  await(accepted, POLLIN);

  // A table that changes while it is read may skip a line.
  for (int attempt = 0; attempt < 3; ++attempt) {
    const auto sockets = from_proc(0);
    const auto seen = sockets->connection(server, Address::near_end(client.get()));
    if (sockets->listening(server) && seen && seen->unread == 1) return true;
  }
  return false;
}

}  // namespace stopdrill

// Sockets through NETLINK_SOCK_DIAG: three microseconds a lookup, however many there are.
#include <fcntl.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <linux/unix_diag.h>
#include <netinet/in.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

#include "os/fd.hpp"
#include "os/process_limit.hpp"
#include "os/sockets.hpp"

namespace stopdrill {
namespace {

constexpr unsigned established = 1;
constexpr unsigned time_wait = 6;
constexpr unsigned listen_state = 10;

/// Calls `each(type, payload)` for the attributes that follow a message of type Head.
template <class Head, class Each>
void for_attributes(std::string_view message, Each each) {
  message.remove_prefix(NLMSG_ALIGN(sizeof(Head)));
  for (rtattr head{}; message.size() >= sizeof head;) {
    std::memcpy(&head, message.data(), sizeof head);
    each(head.rta_type, message.substr(sizeof head, head.rta_len - sizeof head));
    message.remove_prefix(std::min<std::size_t>(RTA_ALIGN(head.rta_len), message.size()));
  }
}

/// Older kernels send shorter structures.
template <class T>
T load(std::string_view bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), std::min(sizeof value, bytes.size()));
  return value;
}

Socket tcp_socket(std::string_view message) {
  const auto head = load<inet_diag_msg>(message);
  Socket socket{ip_address(head.idiag_family, head.id.idiag_src, ntohs(head.id.idiag_sport)),
                ntohs(head.id.idiag_dport), head.idiag_inode, head.idiag_rqueue, head.idiag_wqueue};
  for_attributes<inet_diag_msg>(message, [&](int type, std::string_view payload) {
    if (type != INET_DIAG_INFO) return;
    const auto info = load<tcp_info>(payload);
    socket.received = info.tcpi_bytes_received;
    socket.segments = info.tcpi_data_segs_in;
  });
  return socket;
}

Socket unix_socket(std::string_view message) {
  Socket socket{.local = Address::unix_path(""), .inode = load<unix_diag_msg>(message).udiag_ino};
  for_attributes<unix_diag_msg>(message, [&](int type, std::string_view payload) {
    if (type == UNIX_DIAG_RQLEN) socket.unread = load<unix_diag_rqlen>(payload).udiag_rqueue;
    if (type == UNIX_DIAG_NAME && !payload.empty())
      socket.local.host = payload[0] ? std::string(payload.substr(0, payload.find('\0')))
                                     : "@" + std::string(payload.substr(1));
  });
  return socket;
}

void set_ip(__be32* field, const Address& address) {
  const auto raw = address.raw();
  if (address.family == AF_INET)
    std::memcpy(field, &reinterpret_cast<const sockaddr_in&>(raw.storage).sin_addr, sizeof(in_addr));
  else
    std::memcpy(field, &reinterpret_cast<const sockaddr_in6&>(raw.storage).sin6_addr, sizeof(in6_addr));
}

class DiagSockets : public Sockets {
 public:
  explicit DiagSockets(Fd netlink) : netlink_(std::move(netlink)) {}

  /// A kernel may have the netlink family but not its TCP or Unix module.
  bool works() {
    const auto ignore = [](std::string_view) {};
    return try_query(tcp_request(AF_INET, listen_state), true, ignore) == 0 &&
           try_query(unix_request(listen_state), true, ignore) == 0;
  }

  std::vector<Socket> listeners() override {
    auto found = tcp_dump(listen_state, 0);
    std::ranges::move(unix_dump(listen_state, ""), std::back_inserter(found));
    return found;
  }

  bool listening(const Address& address) override {
    if (address.is_unix()) return !unix_dump(listen_state, address.host).empty();
    return lookup(address, {address.family, address.host, 0}, listen_state).has_value();
  }

  std::vector<Socket> connections(const Address& server) override {
    if (!server.is_unix()) return tcp_dump(established, server.port);
    auto found = unix_dump(established, server.host);
    // A Unix backlog shows only as the length of the listener's queue.
    for (const Socket& listener : unix_dump(listen_state, server.host))
      found.resize(found.size() + listener.unread);
    return found;
  }

  std::optional<Socket> connection(const Address& server, const Address& client) override {
    return lookup(server, client, established);
  }

  std::vector<Socket> in_time_wait(int port) override { return tcp_dump(time_wait, port); }

 private:
  static inet_diag_req_v2 tcp_request(int family, unsigned state) {
    return {.sdiag_family = static_cast<__u8>(family),
            .sdiag_protocol = IPPROTO_TCP,
            .idiag_ext = 1 << (INET_DIAG_INFO - 1),
            .idiag_states = 1U << state,
            .id = {.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
  }

  static unix_diag_req unix_request(unsigned state) {
    return {.sdiag_family = AF_UNIX,
            .udiag_states = 1U << state,
            .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_RQLEN};
  }

  std::optional<Socket> lookup(const Address& server, const Address& client, unsigned state) {
    auto request = tcp_request(server.family, state);
    request.id.idiag_sport = htons(static_cast<std::uint16_t>(server.port));
    request.id.idiag_dport = htons(static_cast<std::uint16_t>(client.port));
    set_ip(request.id.idiag_src, server);
    set_ip(request.id.idiag_dst, client);
    std::optional<Socket> found;
    query(request, false, [&](std::string_view message) {
      // An unknown connection is answered with its listener, so the state must be checked.
      if (load<inet_diag_msg>(message).idiag_state == state) found = tcp_socket(message);
    });
    return found;
  }

  /// An IPv4 dump misses the IPv4 connections of a dual-stack listener, so both are taken.
  std::vector<Socket> tcp_dump(unsigned state, int port) {
    std::vector<Socket> found;
    for (const int family : {AF_INET, AF_INET6}) {
      auto request = tcp_request(family, state);
      request.id.idiag_sport = htons(static_cast<std::uint16_t>(port));
      query(request, true, [&](std::string_view message) { found.push_back(tcp_socket(message)); });
    }
    return found;
  }

  std::vector<Socket> unix_dump(unsigned state, const std::string& path) {
    std::vector<Socket> found;
    query(unix_request(state), true, [&](std::string_view message) {
      if (load<unix_diag_msg>(message).udiag_type != SOCK_STREAM) return;
      if (Socket socket = unix_socket(message); path.empty() || socket.is_bound_to(path))
        found.push_back(std::move(socket));
    });
    return found;
  }

  using Each = std::function<void(std::string_view)>;

  /// A query that fails must not be taken for "no such socket", which is ENOENT.
  template <class Request>
  void query(const Request& request, bool dump, const Each& each) {
    errno = try_query(request, dump, each);
    if (errno != 0 && errno != ENOENT) fail_to("read the kernel's socket table");
  }

  /// Returns an errno, or 0.
  template <class Request>
  int try_query(const Request& request, bool dump, const Each& each) {
    const struct {
      nlmsghdr head;
      Request request;
    } packet{
        {sizeof packet, SOCK_DIAG_BY_FAMILY, static_cast<__u16>(NLM_F_REQUEST | (dump ? NLM_F_DUMP : 0))},
        request};
    if (::send(netlink_.get(), &packet, sizeof packet, 0) < 0) return errno;
    do {
      const ssize_t size = ::recv(netlink_.get(), buffer_.data(), buffer_.size(), 0);
      if (size < 0) return errno;
      for (std::string_view rest(buffer_.data(), static_cast<std::size_t>(size)); !rest.empty();) {
        const auto head = load<nlmsghdr>(rest);
        const std::string_view message = rest.substr(sizeof head, head.nlmsg_len - sizeof head);
        if (head.nlmsg_type == NLMSG_DONE || head.nlmsg_type == NLMSG_ERROR) return -load<int>(message);
        each(message);
        rest.remove_prefix(std::min<std::size_t>(NLMSG_ALIGN(head.nlmsg_len), rest.size()));
      }
    } while (dump);
    return 0;
  }

  Fd netlink_;
  std::array<char, 32768> buffer_;
};

Fd open_netlink() { return Fd(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG)); }

/// A netlink socket stays in the namespace where it was made, so a short-lived thread enters that.
/// The result is empty if that thread cannot start, or may not enter.
Fd open_netlink_in_namespace_of(int pid) {
  Fd netlink;
  try_thread([&] {
    const Fd space(::open(("/proc/" + std::to_string(pid) + "/ns/net").c_str(), O_RDONLY | O_CLOEXEC));
    if (space && ::setns(space.get(), CLONE_NEWNET) == 0) netlink = open_netlink();
  });
  return netlink;
}

bool has_sock_diag() {
  static const bool has = DiagSockets(open_netlink()).works();
  return has;
}

}  // namespace

std::unique_ptr<Sockets> Sockets::of(int pid) {
  if (!has_sock_diag()) return from_proc(pid);
  Fd netlink = pid ? open_netlink_in_namespace_of(pid) : open_netlink();
  if (!netlink) return from_proc(pid);
  return std::make_unique<DiagSockets>(std::move(netlink));
}

bool Sockets::give_evidence() {
  static const bool gives = has_sock_diag() || proc_gives_evidence();
  return gives;
}

}  // namespace stopdrill

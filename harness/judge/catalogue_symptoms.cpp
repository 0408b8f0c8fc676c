#include "judge/catalogue_entries.hpp"

namespace stopdrill {

std::span<const Symptom> symptoms() {
  // clang-format off
  static constexpr Symptom all[] = {
    {"52", "curl: (52) Empty reply from server",
     "The server read the request, and the connection closed before any response. During a deploy, the "
     "process ended while its handler ran.",
     FindingId::dropped},
    {"56", "curl: (56) Connection reset by peer",
     "The server closed a socket that held unread input, or closed its listener with connections still "
     "waiting. If it had read the request the finding is `dropped`; if not, `backlog-reset`. Docker's "
     "port proxy also gives this when nothing listens behind it.",
     FindingId::dropped},
    {"18", "curl: (18) Transfer closed with data remaining",
     "The response began, and the connection closed before its declared length or its last chunk. Through "
     "nginx the status is still 200.",
     FindingId::truncated},
    {"7", "curl: (7) Failed to connect",
     "Nothing listens on the port. That is the intended result of a drain, unless a balancer still routes "
     "to this instance.",
     FindingId::refused_while_routed},
    {"502", "502 Bad Gateway",
     "The proxy got no response from the target. nginx's error log says why: `upstream prematurely closed "
     "connection` is `dropped`, `recv() failed (104)` is usually `backlog-reset`, and `connect() failed "
     "(111)` is `refused-while-routed`.",
     FindingId::dropped},
    {"503", "503 Service Unavailable",
     "The target or its balancer turned the request away. That is no fault for a new request during a "
     "drain, unless the platform still routes to this instance. For a request that was already running "
     "it is `wrong-response`.",
     FindingId::refused_while_routed},
    {"504", "504 Gateway Timeout",
     "The proxy waited in vain. During a deploy, the target kept its listener or a connection open but no "
     "longer served it, or its address went away while the balancer still routed to it.",
     FindingId::refused_while_routed},
    {"137", "Exit code 137",
     "128 + 9: the process died of SIGKILL. After a stop, that means the grace period ran out. The kernel "
     "also sends it when memory runs out; Docker then sets `State.OOMKilled`.",
     FindingId::killed},
    {"143", "Exit code 143",
     "128 + 15: the process died of SIGTERM, or chose this code, as the JVM does after a clean drain. It "
     "is normal, and proves nothing. A very quick 143 from a shell or an init often means that the server "
     "behind it got no signal, and its requests were cut.",
     FindingId::dropped},
  };
  // clang-format on
  return all;
}

}  // namespace stopdrill

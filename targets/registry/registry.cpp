#include "registry/registry.hpp"

#include <unistd.h>

#include "system/log.hpp"
#include "system/socket.hpp"

namespace stopdrill::target {

Registry::Registry(const Options& options)
    : name_("Redis at " + options.redis),
      key_(options.key),
      lifetime_(options.heartbeat + 60s),
      socket_(connect_to(options.redis)) {
  renew();
  log("registered as {}", key_);
}

void Registry::renew() {
  call({"SET", key_, std::to_string(getpid()), "EX", std::to_string(lifetime_ / 1s)});
}

void Registry::deregister() {
  call({"DEL", key_});
  log("deregistered");
}

void Registry::disconnect() {
  const std::scoped_lock lock(mutex_);
  socket_ = Fd();
  log("disconnected");
}

void Registry::call(const std::vector<std::string>& words) {
  std::string request = fmt::format("*{}\r\n", words.size());
  for (const std::string& word : words) request += fmt::format("${}\r\n{}\r\n", word.size(), word);

  const std::scoped_lock lock(mutex_);
  send_all(socket_, request, name_);
  constexpr std::size_t longest_reply = 4096;
  std::string reply;
  while (!reply.ends_with("\r\n") && reply.size() < longest_reply) reply += receive_some(socket_, name_);
  if (!reply.starts_with('+') && !reply.starts_with(':'))
    throw std::runtime_error(name_ + " says: " + reply.substr(0, reply.find('\r')));
}

}  // namespace stopdrill::target

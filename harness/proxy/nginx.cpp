#include "proxy/nginx.hpp"

#include <unistd.h>

#include <fstream>
#include <sstream>

#include "os/processes.hpp"
#include "proxy/nginx_config.hpp"
#include "text/error.hpp"

namespace stopdrill {

std::string Nginx::program() {
  const char* path = std::getenv("PATH");
  // An ordinary user's PATH lacks the sbin folders.
  std::string found = find_program("nginx", std::string(path ? path : "") + ":/usr/sbin:/usr/local/sbin");
  if (found.empty())
    throw cannot_run("nginx is not installed: on Debian or Ubuntu, `apt install nginx-light`");
  return found;
}

Nginx::Nginx(Loop& loop, const Guardian& guardian, Scenario scenario, const Address& upstream, bool pools)
    : loop_(loop), scenario_(std::move(scenario)), pools_(pools), folder_(guardian) {
  configure(upstream);
  child_ = std::make_unique<Child>(
      loop, guardian,
      Program{.command = {program(), "-e", "stderr", "-p", folder_.path(), "-c", "nginx.conf"}});
  child_->log().on_line = [this](const Log::Line& line) { read(line.text); };
}

void Nginx::configure(const Address& upstream) {
  const std::string path = folder_.path() + "/nginx.conf";
  std::ofstream file(path);
  const auto connections =
      std::min<std::size_t>(descriptor_limit(), 1024 + 8 * std::size_t(scenario_.concurrency));
  file << nginx_config(scenario_, {address().text(), upstream.text(), ::geteuid() == 0,
                                   static_cast<int>(connections), pools_});
  file.close();
  if (!file) fail_to("write " + path);
}

void Nginx::await(const std::string& what, const std::function<bool()>& done) {
  loop_.within(
      20s, [&] { return child_->ending() || done(); }, 1ms);
  if (child_->ending() || !done()) throw cannot_run("nginx did not " + what, child_->log().tail());
}

void Nginx::await_ready() {
  // A connection waits in the backlog until the worker exists, and that wait would count as the target's.
  Sockets* sockets = child_->sockets();
  await("start", [&] {
    if (sockets) sockets->refresh();
    return (!sockets || sockets->listening(address())) && child_->pids().size() > 1;
  });
}

void Nginx::switch_to(const Address& upstream, std::function<void()> switched) {
  on_switched_ = std::move(switched);
  configure(upstream);
  child_->signal(Signal::hup, Reach::main);
}

void Nginx::await_switch() {
  await("reload", [&] { return switched_; });
}

void Nginx::kill() {
  child_->signal(Signal::kill, Reach::tree);
  loop_.within(1s, [&] { return child_->gone().has_value(); });
}

/// An error reads: `DATE [error] PID#TID: *CONNECTION REASON, client: ...`
void Nginx::read(std::string_view line) {
  if (on_switched_ && line.ends_with("gracefully shutting down")) {
    switched_ = true;
    std::exchange(on_switched_, nullptr)();
  }
  if (line.find("worker_connections are not enough") != line.npos || line.find("(24: ") != line.npos)
    throw cannot_run("nginx ran out of descriptors: raise the hard limit (ulimit -Hn), or lower -c");
  const auto star = line.find(": *");
  if (star == line.npos || (line.find("[error]") > star && line.find("[crit]") > star)) return;
  const auto reason = line.find(' ', star + 2) + 1;
  reasons_[std::atol(line.data() + star + 3)] = line.substr(reason, line.find(", client: ") - reason);
}

void Nginx::explain(Work& work, const std::string& header) {
  const bool gateway = work.status == 502 || work.status == 504;
  if (!gateway && work.ending == Outcome::completed) return;
  long connection = 0;
  long sent = 0;
  std::istringstream(header) >> connection >> sent;
  child_->read_log();
  const auto reason = reasons_.find(connection);
  // With no reason in the log, the 502 is the target's own.
  if (reason == reasons_.end()) return;
  work.detail = "nginx: " + reason->second;
  if (!gateway) return;
  work.ending = work.status == 502 ? Outcome::bad_gateway : Outcome::gateway_timeout;
  work.answered.reset();
  // nginx speaks of a GOAWAY only for a stream above its last id; error 7 is REFUSED_STREAM.
  const auto says = [&](const char* words) { return work.detail.find(words) != std::string::npos; };
  work.upstream_reset = says("(104:");
  work.unprocessed = sent == 0 || says("sent goaway") || says("rejected request with error 7 ");
  // Closing a socket that holds unread bytes resets it, so an orderly close shows that they were read.
  if (!work.read && !work.unprocessed && says("prematurely closed")) work.read = work.ended;
}

}  // namespace stopdrill

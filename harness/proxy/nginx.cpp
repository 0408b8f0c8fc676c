#include <unistd.h>

#include <fstream>
#include <sstream>
#include <unordered_map>

#include "proxy/nginx_config.hpp"
#include "proxy/proxy.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {

std::string nginx_program() {
  const char* path = std::getenv("PATH");
  // An ordinary user's PATH lacks the sbin folders.
  std::string found = find_program("nginx", std::string(path ? path : "") + ":/usr/sbin:/usr/local/sbin");
  if (found.empty())
    throw cannot_run("nginx is not installed: on Debian or Ubuntu, `apt install nginx-light`");
  return found;
}

/// A private nginx, with a configuration of ours.
class Nginx : public Proxy {
 public:
  explicit Nginx(Setup setup) : setup_(std::move(setup)), folder_(setup_.guardian) {
    configure(setup_.upstream);
    const Program nginx{
        .command = {nginx_program(), "-e", "stderr", "-p", folder_.path(), "-c", "nginx.conf"}};
    child_ = start_child(
        {setup_.loop, setup_.guardian, nginx, [this](const Log::Line& line) { read_log_line(line.text); }});
  }

  Address await_ready() override {
    // A connection waits in the backlog until the worker exists, and that wait would count as the target's.
    Sockets* sockets = child_->sockets();
    await("start", [&] {
      if (sockets) sockets->refresh();
      return (!sockets || sockets->listening(address())) && child_->pids().size() > 1;
    });
    return address();
  }

  bool is_idle() override { return child_->is_idle(); }

  void explain(Work& work, const std::string& header) override {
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
    // nginx mentions a GOAWAY only for a stream above its last id; error 7 is REFUSED_STREAM.
    const auto says = [&](const char* words) { return work.detail.find(words) != std::string::npos; };
    work.upstream_reset = says("(104:");
    work.unprocessed = sent == 0 || says("sent goaway") || says("rejected request with error 7 ");
    // Closing a socket that holds unread bytes resets it, so an orderly close shows that they were read.
    if (!work.read && !work.unprocessed && says("prematurely closed")) work.read = work.ended;
  }

  void switch_to(const Address& upstream, std::function<void()> switched) override {
    on_switched_ = std::move(switched);
    configure(upstream);
    child_->signal(Signal::hup, Reach::main);
  }

  void await_switch() override {
    await("reload", [&] { return switched_; });
  }

  void close() override {
    child_->signal(Signal::kill, Reach::tree);
    setup_.loop.within(1s, [&] { return child_->gone().has_value(); });
  }

 private:
  Address address() const { return {.port = port_.number()}; }

  void configure(const Address& upstream) {
    const std::string path = folder_.path() + "/nginx.conf";
    std::ofstream file(path);
    const auto connections =
        std::min<std::size_t>(descriptor_limit(), 1024 + 8 * std::size_t(setup_.scenario.concurrency));
    file << nginx_config(setup_.scenario, {address().text(), upstream.text(), ::geteuid() == 0,
                                           static_cast<int>(connections), setup_.pools});
    file.close();
    if (!file) fail_to("write " + path);
  }

  void await(const std::string& what, const std::function<bool()>& done) {
    setup_.loop.within(
        20s, [&] { return child_->ending() || done(); }, 1ms);
    if (child_->ending() || !done()) throw cannot_run("nginx did not " + what, child_->log().tail());
  }

  /// An error reads: `DATE [error] PID#TID: *CONNECTION REASON, client: ...`
  void read_log_line(std::string_view line) {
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

  const Setup setup_;
  TempFolder folder_;
  Port port_;
  std::unordered_map<long, std::string> reasons_;  ///< By nginx's connection number.
  std::function<void()> on_switched_;
  bool switched_ = false;
  std::unique_ptr<Instance> child_;
};

}  // namespace

void Proxy::check_installed() { nginx_program(); }

std::unique_ptr<Proxy> Proxy::start(Setup setup) { return std::make_unique<Nginx>(std::move(setup)); }

}  // namespace stopdrill

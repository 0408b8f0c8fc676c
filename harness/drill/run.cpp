#include "drill/run.hpp"

#include <malloc.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "drill/campaign.hpp"
#include "judge/judge.hpp"

namespace stopdrill {
namespace {

/// Passes calls on one at a time.
class Serialized : public Observer {
 public:
  explicit Serialized(Observer& inner) : inner_(inner) {}
  void notice(const Scenario& scenario, const std::string& text) override {
    call(&Observer::notice, scenario, text);
  }
  void waiting(const Scenario& scenario, const Order& drill, const std::string& what) override {
    call(&Observer::waiting, scenario, drill, what);
  }
  void ended(const Scenario& scenario, const Order& drill) override {
    call(&Observer::ended, scenario, drill);
  }
  void finished(std::size_t index, const Result& result) override {
    call(&Observer::finished, index, result);
  }

 private:
  void call(auto method, const auto&... arguments) {
    const std::lock_guard lock(mutex_);
    (inner_.*method)(arguments...);
  }

  Observer& inner_;
  std::mutex mutex_;
};

/// Takes INT, TERM and HUP through a descriptor. They stay blocked afterwards, so that the reports get
/// written.
Fd catch_interrupts() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGINT);
  ::sigaddset(&signals, SIGTERM);
  // Under nohup the user has asked us to outlive the terminal.
  struct sigaction hang_up {};
  ::sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) ::sigaddset(&signals, SIGHUP);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return checked(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "watch for interrupts");
}

/// Instances mostly wait, so many fit on a core; each may take a hundred or more of our descriptors.
std::size_t default_seats() {
  return std::clamp<std::size_t>(
      std::min<std::size_t>(std::size_t{24} * std::thread::hardware_concurrency(), descriptor_limit() / 200),
      1, 96);
}

}  // namespace

Ran run_scenarios(const std::vector<Scenario>& scenarios, int jobs, Observer& observer) {
  const Fd interrupts = catch_interrupts();
  // The guardian comes first: targets get its descriptor limit, not the one that we raise.
  const Guardian guardian;
  raise_descriptor_limit();
  reserve_descriptors(std::min<std::size_t>(descriptor_limit(), 1 << 16));
  // A thread's heap otherwise grows by one system call a page, which is 5% of getting 10,000 requests in
  // flight.
  ::mallopt(M_ARENA_MAX, 1);
  ::mallopt(M_TOP_PAD, 4 << 20);
  Admission admission(jobs > 0 ? static_cast<std::size_t>(jobs) : default_seats());
  Serialized serialized(observer);
  const Commons commons{guardian, admission, serialized};

  Ran ran{std::vector<Result>(scenarios.size())};
  std::deque<Cancel> cancels(scenarios.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> left = scenarios.size();
  const Fd all_done = checked(::eventfd(0, EFD_CLOEXEC), "start the run");
  const auto work = [&] {
    for (std::size_t index = next++; index < scenarios.size(); index = next++) {
      const Result& result = ran.results[index] =
          judge(Campaign(commons, scenarios[index], cancels[index]).run());
      serialized.finished(index, result);
      if (--left == 0) ::eventfd_write(all_done.get(), 1);
    }
  };

  Loop loop;
  Watch woken(loop, all_done.get(), Watch::readable, [&woken](auto) { woken.want(Watch::none); });
  const Watch interrupted(loop, interrupts.get(), Watch::readable, [&](auto) {
    signalfd_siginfo caught{};
    if (::read(interrupts.get(), &caught, sizeof caught) <= 0) return;
    ran.interrupted = ran.interrupted.value_or(static_cast<Signal>(caught.ssi_signo));
    for (Cancel& cancel : cancels) cancel = true;
  });
  std::vector<std::jthread> workers(std::min(scenarios.size(), admission.seats()));
  for (std::jthread& worker : workers) worker = std::jthread(work);
  loop.until([&] { return left == 0; }, Instant::max(), 1h);
  workers.clear();
  return ran;
}

}  // namespace stopdrill

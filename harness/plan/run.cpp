#include "plan/run.hpp"

#include <malloc.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <deque>

#include "judge/judge.hpp"
#include "os/process_limit.hpp"
#include "os/processes.hpp"
#include "plan/scenario_runner.hpp"
#include "target/engine.hpp"

namespace stopdrill {
namespace {

/// After an interrupt, how long the Docker engine has to answer our calls, and how long the guardian has to
/// remove what is then left.
constexpr Duration engine_patience = 3s;
constexpr Duration guardian_patience = 10s;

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

using Finish = std::function<void(std::size_t index, const Recording& recording)>;

/// Gives the signal that interrupted it, if one did. Throws OutOfProcesses if no scenario could be started.
std::optional<Signal> run_all(const std::vector<Scenario>& scenarios, int jobs, ProcessLimit& process_limit,
                              Observer& observer, const Finish& finish) {
  const Fd interrupts = catch_interrupts();
  // The guardian comes first: targets get its descriptor limit, not the one that we raise.
  Guardian guardian;
  raise_descriptor_limit();
  reserve_descriptors(std::min<std::size_t>(descriptor_limit(), 1 << 16));
  // A thread's heap otherwise grows by one system call a page, which is 5% of getting 10,000 requests in
  // flight.
  ::mallopt(M_ARENA_MAX, 1);
  ::mallopt(M_TOP_PAD, 4 << 20);
  Scheduler scheduler(Capacity::of({usable_processors(), descriptor_limit(), process_limit.room()}, jobs));
  const RunContext context{guardian, scheduler, process_limit, observer};

  std::deque<Cancel> cancels(scenarios.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> left = scenarios.size();
  const Fd all_done = checked(::eventfd(0, EFD_CLOEXEC), "start the run");
  const auto work = [&] {
    for (std::size_t index = next++; index < scenarios.size(); index = next++) {
      finish(index, run_scenario(context, scenarios[index], cancels[index]));
      if (--left == 0) ::eventfd_write(all_done.get(), 1);
    }
  };

  Loop loop;
  Watch woken(loop, all_done.get(), Watch::readable, [&woken](auto) { woken.want(Watch::none); });
  std::optional<Signal> interrupt;
  Instant leave_at = Instant::max();
  const Watch interrupted(loop, interrupts.get(), Watch::readable, [&](auto) {
    signalfd_siginfo caught{};
    if (::read(interrupts.get(), &caught, sizeof caught) <= 0 || interrupt) return;
    interrupt = static_cast<Signal>(caught.ssi_signo);
    for (Cancel& cancel : cancels) cancel = true;
    Engine::give_up_at(Clock::now() + engine_patience);
    leave_at = Clock::now() + guardian_patience;
  });

  std::vector<std::jthread> workers(std::min(scenarios.size(), scheduler.most_running()));
  for (std::jthread& worker : workers) worker = try_thread(work);
  if (left > 0 && std::ranges::none_of(workers, &std::jthread::joinable))
    throw OutOfProcesses("start a thread");
  const auto is_over = [&] {
    process_limit.poll();
    return left == 0;
  };
  loop.until(is_over, Instant::max(), process_limit.needs_polling() ? 10ms : Duration(1h));
  workers.clear();
  guardian.finish(loop, [&] { return Clock::now() >= leave_at; });
  return interrupt;
}

}  // namespace

RunOutcome run_scenarios(const std::vector<Scenario>& scenarios, int jobs, Observer& observer) {
  RunOutcome ran{std::vector<Result>(scenarios.size())};
  const auto finish = [&](std::size_t index, const Recording& recording) {
    observer.finished(index, ran.results[index] = judge(recording));
  };
  ProcessLimit process_limit(Capacity::processes_each * std::max<long>(jobs, Capacity::most_by_default));
  try {
    ran.interrupted = run_all(scenarios, jobs, process_limit, observer, finish);
  } catch (const OutOfProcesses& error) {
    for (std::size_t index = 0; index < scenarios.size(); ++index)
      finish(index, {.scenario = scenarios[index], .error = error.what() + process_limit.advice()});
  }
  return ran;
}

}  // namespace stopdrill

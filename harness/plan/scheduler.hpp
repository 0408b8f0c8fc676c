#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include "os/loop.hpp"

namespace stopdrill {

/// What an instance must not share.
struct Needs {
  bool first = false;  ///< Nothing is known yet of the ports that it will take.
  bool ports = false;  ///< It takes ports or paths of its own choosing.
  bool state = false;  ///< It changes shared state, or takes most of our descriptors.
  bool alone = false;
};

/// What the machine gives us.
struct Resources {
  double processors = 1;
  std::size_t descriptors = 0;
  long processes = 0;  ///< How many more processes and threads may be started.
};

/// How many instances may run at once.
struct Capacity {
  static constexpr std::size_t most_by_default = 96;
  /// Enough for most servers with their workers, threads, hooks and nginx, and for our own threads.
  static constexpr long processes_each = 64;

  /// `jobs` is the user's choice, or 0.
  static Capacity of(const Resources& resources, int jobs);

  std::size_t running = 1;
  /// Starting is what takes the processor, and too many starts at once would blur the others' timing.
  std::ptrdiff_t starting = 2;
};

/// Decides which instances may run side by side, across all scenarios. Any thread may use it.
class Scheduler {
 public:
  explicit Scheduler(Capacity capacity, std::function<Instant()> now = Clock::now)
      : capacity_(capacity), now_(std::move(now)) {}
  std::size_t most_running() const { return capacity_.running; }

  /// One instance's request for its turn, and then the turn itself, which lasts as long as the ticket.
  class Ticket {
   public:
    Ticket(Scheduler& scheduler, Needs needs);
    Ticket(const Ticket&) = delete;
    ~Ticket();

    /// Takes the turn if it has come, or comes within `patience`. Says whether the ticket has it.
    bool enter(Duration patience = 0s);
    /// The instance is up, and has turned out to take ports of its own choosing, or not.
    void ready(bool needs_ports);
    /// Whether no other instance has run beside it so far.
    bool alone() const;

   private:
    friend class Scheduler;
    Scheduler& scheduler_;
    Needs needs_;
    std::optional<Instant> entered_;
    bool starting_ = true;
    bool alone_ = true;
  };

 private:
  bool has_room(const Needs& needs) const;

  const Capacity capacity_;
  const std::function<Instant()> now_;
  std::mutex mutex_;  ///< Guards what follows, and the tickets.
  std::condition_variable changed_;
  std::vector<Ticket*> running_;
  int waiting_alone_ = 0;
};

}  // namespace stopdrill

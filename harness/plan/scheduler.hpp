#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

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

  std::size_t seats = 1;
  /// Starting is what takes the processor, and too many starts at once would blur the others' timing.
  std::ptrdiff_t starting = 2;
};

/// Decides which instances may run side by side, across all scenarios. Any thread may use it.
class Scheduler {
  struct Seat {
    Needs needs;
    Instant since;
    bool starting = true;
    bool alone = true;
  };

 public:
  explicit Scheduler(Capacity capacity) : capacity_(capacity) {}
  std::size_t seats() const { return capacity_.seats; }

  /// The right to run one lifetime.
  class Ticket {
   public:
    /// Waits for its turn. Throws Cancelled.
    Ticket(Scheduler& admission, Needs needs, const Cancel& cancel);
    Ticket(const Ticket&) = delete;
    ~Ticket();

    /// The instance is up, and has turned out to need these or not.
    void ready(bool needs_ports);
    /// Whether no other lifetime has overlapped it so far.
    bool alone() const;

   private:
    Scheduler& admission_;
    std::list<Seat>::iterator seat_;
  };

 private:
  bool has_room(const Needs& needs) const;

  const Capacity capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Seat> taken_;
  int waiting_alone_ = 0;
};

}  // namespace stopdrill

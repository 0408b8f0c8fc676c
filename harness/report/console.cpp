#include "report/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "os/thread.hpp"
#include "report/destination.hpp"
#include "report/digest.hpp"
#include "report/terminal.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration long_wait = 2s;
constexpr Duration frame = 100ms;
constexpr const char* spinner[] = {"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};

struct Wait {
  std::string scenario;
  DrillSpec drill;
  std::string who;
  std::string what;
  Clock::time_point since = Clock::now();
};

}  // namespace

/// The console's state. `mutex` guards all of it, and is never held during a write.
class Console::Progress {
 public:
  Progress(int descriptor, std::size_t scenarios) : descriptor(descriptor), scenarios(scenarios) {}

  /// Has whole lines printed above the status line, by a thread that does nothing else. If the process limit
  /// allows no such thread, they wait for `finish`.
  void print(const std::string& lines) {
    unwritten_ += lines;
    if (!writer_.joinable())
      writer_ = try_thread([this](const std::stop_token& stop) { keep_writing(stop); });
    if (!lines.empty()) more_to_write_.notify_one();
  }

  /// Ends the progress, and writes what is left and then `text`. Call it when no other thread prints.
  void finish(const std::string& text) {
    writer_ = {};
    waits.clear();
    unwritten_ += text;
    write_all(descriptor, take_output());
  }

  const int descriptor;
  const std::size_t scenarios;
  const bool live = is_terminal(descriptor);
  const Pen pen{takes_colour(descriptor)};

  std::mutex mutex;
  std::vector<Wait> waits;                     ///< The oldest first.
  std::map<std::size_t, std::string> pending;  ///< Lines of scenarios that finished out of turn.
  std::size_t listed = 0;

 private:
  void keep_writing(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::unique_lock lock(mutex);
      more_to_write_.wait_for(lock, stop, frame, [&] { return !unwritten_.empty(); });
      if (!live) unwritten_ += long_waits();
      const std::string output = take_output();
      lock.unlock();
      write_all(descriptor, output);
    }
  }

  std::string take_output() {
    const std::string status = live && !waits.empty() ? status_line() : "";
    const bool erase = std::exchange(status_shown_, !status.empty());
    return (erase ? "\r\x1b[K" : "") + std::exchange(unwritten_, "") + status;
  }

  std::string status_line() const {
    const Wait& oldest = waits.front();
    const auto now = Clock::now();
    std::string line = fmt::format("{} ", spinner[now.time_since_epoch() / frame % std::size(spinner)]);
    if (scenarios > 1) line += fmt::format("{}/{} ", listed + pending.size(), scenarios);
    line += oldest.who;
    if (now - oldest.since >= long_wait)
      line += fmt::format(": {} s waiting for {}", (now - oldest.since) / 1s, oldest.what);
    else if (waits.size() > 1)
      line += fmt::format(" and {} more", waits.size() - 1);
    winsize size{};
    ioctl(descriptor, TIOCGWINSZ, &size);
    // A line that wraps could not be erased.
    return pen(Ink::dim, clipped(printable(line), (size.ws_col > 1 ? size.ws_col : page_width) - 1));
  }

  /// Each is told once a scenario, however many drills and repeats wait for it.
  std::string long_waits() {
    std::string lines;
    for (const Wait& wait : waits)
      if (Clock::now() - wait.since >= long_wait && told_.emplace(wait.scenario, wait.what).second)
        lines += wrapped("", fmt::format("{}: waiting for {}", wait.who, wait.what), 2);
    return lines;
  }

  std::set<std::pair<std::string, std::string>> told_;
  bool status_shown_ = false;
  std::string unwritten_;
  std::condition_variable_any more_to_write_;
  std::jthread writer_;  ///< Last, so that it ends before what it reads.
};

Console::Console(const Outputs& outputs, std::size_t scenarios)
    : progress_(
          std::make_unique<Progress>(outputs.takes_stdout() ? STDERR_FILENO : STDOUT_FILENO, scenarios)) {}

Console::~Console() { progress_->finish(""); }

void Console::notice(const Scenario& scenario, const std::string& text) {
  const std::scoped_lock lock(progress_->mutex);
  const std::string line = progress_->scenarios > 1 ? scenario.name + ": " + text : text;
  progress_->print(wrapped("", line, 2));
}

void Console::waiting(const Scenario& scenario, const DrillSpec& drill, const std::string& what) {
  ended(scenario, drill);
  const std::scoped_lock lock(progress_->mutex);
  const std::string who = (progress_->scenarios > 1 ? scenario.name + ", " : "") + label_of(scenario, drill);
  progress_->waits.push_back({scenario.name, drill, who, what});
  progress_->print("");
}

void Console::ended(const Scenario& scenario, const DrillSpec& drill) {
  const std::scoped_lock lock(progress_->mutex);
  std::erase_if(progress_->waits,
                [&](const Wait& wait) { return wait.drill == drill && wait.scenario == scenario.name; });
}

void Console::finished(std::size_t index, const Result& result) {
  const std::scoped_lock lock(progress_->mutex);
  std::erase_if(progress_->waits, [&](const Wait& wait) { return wait.scenario == result.scenario.name; });
  if (progress_->scenarios > 1)
    progress_->pending[index] = scenario_line(result.scenario.name, result, progress_->pen);
  std::string lines;
  while (const auto next = progress_->pending.extract(progress_->listed)) {
    lines += next.mapped();
    ++progress_->listed;
  }
  progress_->print(lines);
}

void Console::report(const Run& run) {
  progress_->finish(terminal_rest(run, progress_->listed, progress_->pen));
}

}  // namespace stopdrill

#include "report/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

#include "os/process_limit.hpp"
#include "report/formats.hpp"
#include "report/phrases.hpp"
#include "text/printable.hpp"

namespace stopdrill {
namespace {

constexpr Duration long_wait = 2s;
constexpr Duration frame = 100ms;
constexpr const char* spinner[] = {"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};

}  // namespace

Console::Console(const Outputs& outputs, std::size_t scenarios)
    : descriptor_(outputs.takes_stdout() ? STDERR_FILENO : STDOUT_FILENO),
      scenarios_(scenarios),
      verbose_(outputs.verbose),
      is_terminal_(is_terminal(descriptor_)),
      paint_{takes_colour(descriptor_)} {}

void Console::notice(const Scenario& scenario, const std::string& text) {
  const std::scoped_lock lock(mutex_);
  print(wrapped("", scenarios_ > 1 ? scenario.name + ": " + text : text, 2));
}

void Console::waiting(const Scenario& scenario, const DrillSpec& drill, const std::string& what) {
  ended(scenario, drill);
  const std::scoped_lock lock(mutex_);
  const std::string who = (scenarios_ > 1 ? scenario.name + ", " : "") + label_of(scenario, drill);
  waits_.push_back({scenario.name, drill, who, what});
  print("");
}

void Console::ended(const Scenario& scenario, const DrillSpec& drill) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(waits_,
                [&](const Wait& wait) { return wait.drill == drill && wait.scenario == scenario.name; });
}

void Console::finished(std::size_t index, const Result& result) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(waits_, [&](const Wait& wait) { return wait.scenario == result.scenario.name; });
  if (scenarios_ > 1) pending_[index] = scenario_line(result, paint_);
  for (; const auto next = pending_.extract(listed_); ++listed_) print(next.mapped());
}

void Console::report(const Run& run) { finish(terminal_report(run, verbose_, paint_, listed_)); }

/// Queues whole lines for the writer thread. If the process limit allows no thread, they wait for `finish`.
void Console::print(const std::string& lines) {
  unwritten_ += lines;
  if (!writer_.joinable()) writer_ = try_thread([this](const std::stop_token& stop) { keep_writing(stop); });
  if (!lines.empty()) more_to_write_.notify_one();
}

/// Ends the progress, and writes what is left and then `text`. Call it when no other thread prints.
void Console::finish(const std::string& text) {
  writer_ = {};
  waits_.clear();
  unwritten_ += text;
  write_all(descriptor_, take_output());
}

void Console::keep_writing(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    more_to_write_.wait_for(lock, stop, frame, [&] { return !unwritten_.empty(); });
    if (!is_terminal_) unwritten_ += long_waits();
    const std::string output = take_output();
    lock.unlock();
    write_all(descriptor_, output);
  }
}

std::string Console::take_output() {
  const std::string status = is_terminal_ && !waits_.empty() ? status_line() : "";
  const bool erase = std::exchange(status_shown_, !status.empty());
  return (erase ? "\r\x1b[K" : "") + std::exchange(unwritten_, "") + status;
}

std::string Console::status_line() const {
  const Wait& oldest = waits_.front();
  const auto now = std::chrono::steady_clock::now();
  std::string line = fmt::format("{} ", spinner[now.time_since_epoch() / frame % std::size(spinner)]);
  if (scenarios_ > 1) line += fmt::format("{}/{} ", listed_ + pending_.size(), scenarios_);
  line += oldest.who;
  if (now - oldest.since >= long_wait)
    line += fmt::format(": {} s waiting for {}", (now - oldest.since) / 1s, oldest.what);
  else if (waits_.size() > 1)
    line += fmt::format(" and {} more", waits_.size() - 1);
  winsize size{};
  ioctl(descriptor_, TIOCGWINSZ, &size);
  // A line that wraps could not be erased.
  return paint_(Style::dim, clipped(printable(line), (size.ws_col > 1 ? size.ws_col : page_width) - 1));
}

/// Each wait is announced once for a scenario, however many drills and repeats have it.
std::string Console::long_waits() {
  const auto now = std::chrono::steady_clock::now();
  std::string lines;
  for (const Wait& wait : waits_)
    if (now - wait.since >= long_wait && announced_waits_.emplace(wait.scenario, wait.what).second)
      lines += wrapped("", fmt::format("{}: waiting for {}", wait.who, wait.what), 2);
  return lines;
}

}  // namespace stopdrill

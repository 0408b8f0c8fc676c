#pragma once

#include <string>
#include <string_view>

namespace stopdrill {

/// Follows a `text/event-stream` body, to tell whether it ends between two events.
class EventStream {
 public:
  void feed(std::string_view bytes) {
    for (const char c : bytes) {
      const bool second_half = after_cr_ && c == '\n';
      after_cr_ = c == '\r';
      if (second_half) continue;
      if (c == '\r' || c == '\n')
        end_line();
      else if (line_.size() < 6)
        line_ += c;
    }
  }

  bool between_events() const { return line_.empty() && !pending_; }

 private:
  void end_line() {
    // A comment, `id` or `retry` needs no blank line after it: nothing would be dispatched.
    const std::string_view field = std::string_view(line_).substr(0, line_.find(':'));
    pending_ = !line_.empty() && (pending_ || field == "data" || field == "event");
    line_.clear();
  }

  std::string line_;  ///< Only its start.
  bool pending_ = false;
  bool after_cr_ = false;
};

}  // namespace stopdrill

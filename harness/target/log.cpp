#include "target/log.hpp"

#include <utility>

namespace stopdrill {

void Log::add(std::string_view bytes) {
  const Instant now = Clock::now();
  while (!bytes.empty()) {
    const std::size_t length = std::min(bytes.find('\n'), bytes.size());
    const std::size_t room = longest_line - partial_.text.size();
    partial_.at = now;
    partial_.text += bytes.substr(0, std::min(length, room));
    partial_.cut |= length > room;
    if (length == bytes.size()) return;
    finish_line();
    bytes.remove_prefix(length + 1);
  }
}

void Log::end() {
  if (!partial_.text.empty()) finish_line();
}

void Log::finish_line() {
  if (partial_.text.ends_with('\r')) partial_.text.pop_back();
  lines_.push_back(std::exchange(partial_, {}));
  if (lines_.size() > most_lines) {
    lines_.pop_front();
    ++omitted_;
  }
  if (reader_) reader_(lines_.back());
}

std::vector<std::string> Log::tail() const {
  std::vector<std::string> last;
  const auto add = [&](const Line& line) {
    // The cut might fall inside a secret, and the rest of that would no longer be recognised.
    last.push_back(line.cut ? line.text.substr(0, line.text.rfind(' ') + 1) + "..." : line.text);
  };
  for (std::size_t i = lines_.size() - std::min<std::size_t>(lines_.size(), 15); i < lines_.size(); ++i)
    add(lines_[i]);
  if (!partial_.text.empty()) add(partial_);
  return last;
}

}  // namespace stopdrill

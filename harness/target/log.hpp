#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "os/loop.hpp"

namespace stopdrill {

/// A program's output as timed lines. Only the last lines are kept, but its reader gets each.
class Log {
 public:
  static constexpr std::size_t most_lines = 500;
  static constexpr std::size_t longest_line = 8192;

  struct Line {
    Instant at;
    std::string text;
    bool cut = false;
  };

  /// Gets each line as it ends.
  using Reader = std::function<void(const Line&)>;

  explicit Log(Reader reader = nullptr) : reader_(std::move(reader)) {}

  void add(std::string_view bytes);
  /// The output is over: a last line needs no newline.
  void end();

  const std::deque<Line>& lines() const { return lines_; }
  std::uint64_t omitted() const { return omitted_; }
  /// The last few lines, for an error message.
  std::vector<std::string> tail() const;

 private:
  void finish_line();

  Reader reader_;
  std::deque<Line> lines_;
  Line partial_;
  std::uint64_t omitted_ = 0;
};

}  // namespace stopdrill

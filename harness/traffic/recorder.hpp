#pragma once

#include "history/history.hpp"
#include "history/thresholds.hpp"
#include "os/loop.hpp"

namespace stopdrill {

/// Writes one drill's history. Its times count from the creation of this object.
class Recorder {
 public:
  Time at(Instant instant) const { return std::chrono::duration_cast<Time>(instant - origin_); }
  Time now() const { return at(Clock::now()); }
  Instant instant(Time time) const { return origin_ + time; }

  Time note(EventKind kind, std::string detail = "") { return note_at(now(), kind, std::move(detail)); }
  Time note_at(Time time, EventKind kind, std::string detail = "") {
    history.events.insert(std::ranges::upper_bound(history.events, time, {}, &Event::at),
                          {time, kind, std::move(detail)});
    return time;
  }
  void note_once(EventKind kind, std::string detail = "") {
    if (!history.event(kind)) note(kind, std::move(detail));
  }

  /// Records a body by how it differs from the drill's first.
  void note_tokens(Work& work, const Tokens& tokens) {
    if (history.tokens.empty()) history.tokens = tokens;
    std::ranges::set_difference(history.tokens, tokens, std::back_inserter(work.lacks));
    std::ranges::set_difference(tokens, history.tokens, std::back_inserter(work.adds));
    tokens_ += work.lacks.size() + work.adds.size();
  }
  bool has_enough_tokens() const { return tokens_ > threshold::most_tokens_a_drill; }

  History history;

 private:
  Instant origin_ = Clock::now();
  std::size_t tokens_ = 0;
};

}  // namespace stopdrill

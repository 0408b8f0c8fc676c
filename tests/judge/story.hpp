#pragma once

#include "drill/drill.hpp"
#include "history/history.hpp"
#include "traffic/body_tokenizer.hpp"

// Writes a history in a few lines. Every time is counted from the signal.
namespace stopdrill::test {

inline constexpr Time signalled = 10s;

/// A request: how it began, and then how it ended.
class Request {
 public:
  /// Sent, and never seen read.
  static Request unread(Duration sent) {
    Request request;
    request.work_.sent = signalled + sent;
    return request;
  }
  /// Read as soon as it was sent.
  static Request read(Duration sent) {
    return unread(sent).change([](Work& work) { work.read = work.sent; });
  }

  template <class Change>
  Request change(Change change) const {
    Request next = *this;
    change(next.work_);
    return next;
  }

  Request held(HoldKind hold, Duration until = 200ms) const {
    return change([&](Work& work) {
      work.hold = hold;
      work.released = signalled + until;
    });
  }
  /// Its response begins before it ends.
  Request begun(Duration at, int status = 200) const {
    return change([&](Work& work) {
      work.answered = signalled + at;
      work.status = status;
      if (!work.read) work.read = work.answered;
    });
  }
  Request body(std::string_view text) const {
    return change([&](Work& work) {
      work.length = text.size();
      work.digest = prefix_of(text).digest;
      BodyTokenizer words;
      words.add(text);
      work.adds = words.finish();
      work.normalized_digest = words.normalized_digest();
    });
  }

  Request answered(Duration at, int status = 200, std::string_view text = usual_body) const {
    return (work_.answered ? *this : begun(at, status)).body(text).ends(at, Outcome::completed, 0);
  }
  Request dropped(Duration at) const { return ends(at, Outcome::empty_reply, 52); }
  Request reset(Duration at) const { return ends(at, Outcome::reset, 56); }
  Request cut(Duration at) const { return ends(at, Outcome::truncated, 18); }
  Request refused() const {
    return ends(work_.sent - signalled, Outcome::refused, 7).change([](Work& work) {
      work.unprocessed = true;
    });
  }
  Request ends(Duration at, Outcome ending, int curl) const {
    return change([&](Work& work) {
      work.ended = signalled + at;
      work.ending = ending;
      work.curl = curl;
      if (work.released > work.ended) work.released.reset();
      if (work.read && *work.read + 20ms <= work.ended) work.settled = *work.read + 20ms;
    });
  }

  const Work& work() const { return work_; }

  static constexpr std::string_view usual_body = R"({"rows": [1, 2, 3, 4, 5, 6]})";
  static Prefix prefix_of(std::string_view text) {
    return {text.size(), static_cast<std::uint32_t>(std::hash<std::string_view>()(text))};
  }

 private:
  Work work_;
};

inline Request in_flight() { return Request::read(-30ms); }

/// One drill. Unless told otherwise, the target runs alone, closes its listener at the signal, and exits 0
/// when its last work has ended.
class Story {
 public:
  explicit Story(DrillName drill) {
    history_.name = drill;
    history_.traits = drill_named(drill).traits;
    history_.alone = true;
    history_.listener = "127.0.0.1:8080";
    if (drill == DrillName::frozen) at(-5ms, EventKind::frozen);
  }

  Story& with(const Request& request, int count = 1) {
    history_.requests.insert(history_.requests.end(), static_cast<std::size_t>(count), request.work());
    return *this;
  }
  Story& at(Duration time, EventKind kind, std::string detail = "") {
    history_.events.push_back({signalled + time, kind, std::move(detail)});
    return *this;
  }
  Story& asleep(Duration time) { return history_.asleep.push_back(signalled + time), *this; }
  Story& awake(Duration time) { return history_.awake.push_back(signalled + time), *this; }
  Story& closes(Duration time) { return at(time, EventKind::listener_closed); }
  Story& exits(int code, Duration after) { return set(&History::exit, Exit{.code = code, .after = after}); }
  Story& dies(Signal signal, Duration after) {
    return set(&History::exit, Exit{.signal = signal, .after = after});
  }
  Story& killed(Duration after = 10s) {
    return at(after, EventKind::killed)
        .set(&History::exit, Exit{.signal = Signal::kill, .after = after, .killed = true});
  }
  /// It was killed, and had never closed its listener.
  Story& deaf() { return killed().closes(10s + 1ms); }
  Story& beside_others() { return set(&History::alone, false); }
  Story& again() { return set(&History::again, true); }

  template <class Field, class Owner>
  Story& set(Field Owner::*field, std::type_identity_t<Field> value) {
    history_.*field = std::move(value);
    return *this;
  }

  History history() const {
    Story story = *this;
    History& history = story.history_;
    if (history.controls || (!history.setup_failure.empty() && !history.exit)) return history;
    Time last = signalled;
    for (const Work& work : history.requests)
      if (!work.by_replacement) last = std::max(last, work.ended);
    if (!history.event(EventKind::listener_closed)) story.closes(1ms);
    const Duration exited =
        history.exit.emplace(history.exit.value_or(Exit{0, {}, last - signalled + 1ms})).after;
    story.at(0ms, EventKind::signal, name_of(history.signal)).at(0ms, EventKind::delivered);
    story.at(exited, EventKind::exited);
    std::ranges::stable_sort(history.events, {}, &Event::at);
    return history;
  }

 private:
  History history_;
};

/// A request that no signal disturbs, on a route of 300 ms.
inline Request undisturbed(int status = 200, std::string_view body = Request::usual_body) {
  return Request::read(-400ms).answered(-100ms, status, body);
}

inline Story quiet(const Request& first = undisturbed(), const Request& second = undisturbed()) {
  return Story(DrillName::quiet).with(first).with(second);
}

inline Story handler() { return Story(DrillName::handler); }
inline Story drained(DrillName drill = DrillName::handler) {
  return Story(drill).with(in_flight().answered(270ms), 8);
}
inline Story abrupt(DrillName drill = DrillName::handler) {
  return Story(drill).with(in_flight().dropped(1ms), 8).dies(Signal::term, 1ms);
}
/// A drill that never reached its state, and so sent no signal.
inline Story setup_failure(DrillName drill) {
  return Story(drill).set(&History::setup_failure, "it could not be held");
}

inline Story control(DrillName traffic = DrillName::handler) {
  return Story(DrillName::control).set(&History::controls, traffic).with(undisturbed(), 8);
}

}  // namespace stopdrill::test

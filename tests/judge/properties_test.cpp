// What must hold for any histories, tried on seeded random ones.
#include <map>
#include <random>

#include "judge/judged.hpp"
#include "report/formats.hpp"

namespace stopdrill::test {
namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : random(seed) {}

  bool one_in(unsigned n) { return random() % n == 0; }
  Duration between(Duration least, Duration most) {
    return least + Duration(random() % (most - least).count());
  }
  template <class T>
  T any(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  }

  Scenario scenario() {
    return {.platform = any({"process", "process", "kubernetes", "ecs", "heroku"}), .strict = one_in(6)};
  }

  /// Most are served, or no run would come near a pass.
  Request request(HoldKind hold) {
    const Duration sent = one_in(2) ? between(-100ms, 0ms) : between(0ms, 400ms);
    const Duration ended = sent + between(1ms, 500ms);
    const Request read = hold == HoldKind::none ? Request::read(sent) : Request::read(sent).held(hold);
    if (!one_in(8)) return read.answered(ended);
    return any({read.dropped(ended), read.begun(sent).cut(ended), read.answered(ended, any({429, 500, 503})),
                read.answered(ended, 200, "another"), Request::unread(sent).reset(ended),
                Request::unread(sent).refused()});
  }

  Story drill(const HoldTraits& kind) {
    Story story = Story(kind.drill).closes(between(0ms, 400ms)).set(&History::alone, !one_in(4));
    for (auto count = random() % 8; count > 0; --count) story.with(request(kind.kind));
    if (one_in(10)) story.exits(any({0, 1, 143}), between(1s, 5s));
    if (one_in(20)) story.killed();
    return story;
  }

  Stories stories() {
    Stories stories{quiet()};
    for (const HoldTraits& kind : hold_kinds) {
      if (kind.drill != DrillName::handler && !one_in(3)) continue;
      stories.push_back(drill(kind));
      if (!one_in(4)) stories.push_back(control(kind.drill).with(undisturbed(any({200, 200, 429}))));
    }
    return stories;
  }

  Result result() {
    const Scenario chosen = scenario();
    return judged(chosen, stories());
  }

  std::mt19937 random;
};

constexpr unsigned seeds = 400;

}  // namespace

TEST_CASE("the random runs reach every verdict") {
  std::map<Verdict, unsigned> counts;
  for (unsigned seed = 0; seed < seeds; ++seed) ++counts[Dice(seed).result().verdict];
  for (const auto& [verdict, name] : names<Verdict>()) CHECK(counts[verdict] > seeds / 10);
}

TEST_CASE("a run that loses a request in flight never passes") {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    Stories stories = dice.stories();
    const Duration ended = dice.between(0ms, 900ms);
    const Request request = Request::read(dice.between(-100ms, -20ms));
    stories[1].with(dice.any({request.dropped(ended), request.reset(ended), request.begun(0ms).cut(ended),
                              request.answered(ended, 500)}));
    INFO("seed " << seed);
    REQUIRE(judged(dice.scenario(), stories).verdict != Verdict::pass);
  }
}

TEST_CASE("the order of requests and of drills does not matter") {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    const Result result = dice.result();
    Recording shuffled = recording_of(result);
    std::ranges::shuffle(shuffled.drills, dice.random);
    for (History& history : shuffled.drills) std::ranges::shuffle(history.requests, dice.random);
    const Result again = judge(shuffled);
    INFO("seed " << seed);
    REQUIRE(gist_of(again) == gist_of(result));
    REQUIRE(again.drain_shown == result.drain_shown);
  }
}

TEST_CASE("a report read back judges the same") {
  for (unsigned seed = 0; seed < seeds / 4; ++seed) {
    const std::string json = json_report({.scenarios = {Dice(seed).result()}});
    Run run = read_json_report(json);
    run.scenarios = {judge(recording_of(run.scenarios.at(0)))};
    INFO("seed " << seed);
    REQUIRE(json_report(run) == json);
  }
}

}  // namespace stopdrill::test

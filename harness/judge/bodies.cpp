#include "judge/bodies.hpp"

#include <algorithm>

#include "history/thresholds.hpp"
#include "judge/stop.hpp"

namespace stopdrill {
namespace {

// These stand for a body's whole wording and for all its bytes.
constexpr Token same_wording = 0;
constexpr Token same_bytes = 1;

Tokens without(const Tokens& all, const Tokens& some) {
  Tokens rest;
  std::ranges::set_difference(all, some, std::back_inserter(rest));
  return rest;
}

bool has(const History& history, const Work& work, Token token) {
  using std::ranges::binary_search;
  return work.normalized_digest &&
         (binary_search(work.adds, token) ||
          (binary_search(history.tokens, token) && !binary_search(work.lacks, token)));
}

Tokens tokens_of(const History& history, const Work& work) {
  Tokens all;
  if (work.normalized_digest)
    std::ranges::merge(without(history.tokens, work.lacks), work.adds, std::back_inserter(all));
  return all;
}

/// The chance that `odd` responses all fall among the `after` ones, if the signal makes no difference.
double chance_of(std::size_t odd, std::size_t after, std::size_t undisturbed) {
  double chance = 1;
  for (std::size_t i = 0; i < odd; ++i)
    chance *= static_cast<double>(after - i) / static_cast<double>(after + undisturbed - i);
  return chance;
}

}  // namespace

Bodies::Bodies(const Scenario& scenario, const Baseline& baseline, std::span<const History* const> histories)
    : scenario_(scenario), baseline_(baseline) {
  if (baseline.endless || !scenario.request().expect_body.empty()) return;
  std::vector<std::pair<const History*, const Work*>> undisturbed;
  for (const History* history : histories) {
    const Time felt = Stop(scenario, *history).felt;
    for (const Work& work : history->requests)
      if (work.ended < felt && is_compared(work)) undisturbed.emplace_back(history, &work);
  }
  if (undisturbed.empty()) return;

  const auto [history, sample] = *std::ranges::max_element(
      undisturbed, {}, [](const auto& one) { return one.second->normalized_digest.has_value(); });
  sample_ = sample;
  Tokens all = tokens_of(*history, *sample);
  all.insert(all.begin(), same_bytes);
  if (sample->normalized_digest) all.insert(all.begin(), same_wording);
  set_steady(all, histories);

  std::set<Token> varying;
  for (const auto& [its_history, work] : undisturbed)
    for (const Token token : oddities_in(*its_history, *work)) varying.insert(token);
  set_steady(without(all, {varying.begin(), varying.end()}), histories);
  find_new_words(histories);
  for (const auto& one : undisturbed)
    std::erase_if(new_words_, [&](Token token) { return has(*one.first, *one.second, token); });
  weigh(histories, undisturbed.size());
}

bool Bodies::are_identical() const { return std::ranges::binary_search(steady_, same_bytes); }

/// Another status that the user expects has a body of its own.
bool Bodies::is_compared(const Work& work) const {
  return work.ending == Outcome::completed && work.job.empty() && baseline_.answers.contains(answer_of(work));
}

void Bodies::set_steady(Tokens steady, std::span<const History* const> histories) {
  steady_ = std::move(steady);
  const Tokens words = without(steady_, {same_wording, same_bytes});
  for (const History* history : histories) absent_[history] = without(words, history->tokens);
}

Tokens Bodies::oddities_in(const History& history, const Work& work) const {
  if (!sample_ || !is_compared(work)) return {};
  if (work.digest == sample_->digest && work.length == sample_->length) return {};
  Tokens missing = work.normalized_digest ? without(absent_.at(&history), work.adds) : Tokens();
  const auto lacks = [&](Token token) {
    if (std::ranges::binary_search(steady_, token)) missing.push_back(token);
  };
  std::ranges::for_each(work.lacks, lacks);
  std::ranges::copy_if(new_words_, std::back_inserter(missing),
                       [&](Token token) { return has(history, work, token); });
  lacks(same_bytes);
  if (work.normalized_digest && work.normalized_digest != sample_->normalized_digest) lacks(same_wording);
  return missing;
}

/// Where a value varies, an error may put a constant in its place: `null`, or an empty list. That is in all
/// that two stopping instances answered. Numbers are left out, since two instances may share a clock.
void Bodies::find_new_words(std::span<const History* const> histories) {
  std::map<Token, std::vector<std::size_t>> counts;
  for (const History* history : histories) {
    const Time felt = Stop(scenario_, *history).felt;
    Tokens shared;
    std::size_t responses = 0;
    for (const Work& work : history->requests) {
      if (work.ended < felt || !is_compared(work)) continue;
      if (responses++ == 0) shared = tokens_of(*history, work);
      std::erase_if(shared, [&](Token token) { return token % 2 == 1 || !has(*history, work, token); });
      if (responses == 1) shared = without(shared, steady_);
    }
    for (const Token token : shared) counts[token].push_back(responses);
  }
  for (const auto& [token, responses] : counts)
    if (responses.size() > 1 && std::ranges::max(responses) >= threshold::least_with_new_word)
      new_words_.push_back(token);
}

void Bodies::weigh(std::span<const History* const> histories, std::size_t undisturbed) {
  struct Count {
    std::size_t responses = 0;
    std::set<const History*> histories;
  };
  std::map<Token, Count> counts;
  std::size_t after = 0;
  for (const History* history : histories) {
    const Time felt = Stop(scenario_, *history).felt;
    for (const Work& work : history->requests) {
      if (work.ended < felt || !is_compared(work)) continue;
      ++after;
      for (const Token token : oddities_in(*history, work)) {
        ++counts[token].responses;
        counts[token].histories.insert(history);
      }
    }
  }
  for (const auto& [token, count] : counts) {
    const bool frequent = chance_of(count.responses, after, undisturbed) < threshold::chance;
    const bool twice = count.histories.size() > 1;
    recurs |= twice;
    unlikely |= frequent || token == same_bytes;
    certain |= twice && (frequent || token == same_wording);
  }
}

}  // namespace stopdrill

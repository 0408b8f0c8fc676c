#include "judge/body_comparison.hpp"

#include <algorithm>

#include "history/thresholds.hpp"

namespace stopdrill {
namespace {

// Two special tokens, which stand for a body's `normalized_digest` and for its `digest`.
constexpr Token same_text = 0;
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

/// The probability that all `odd` responses are among the `after` ones, if the signal makes no difference.
double chance_of(std::size_t odd, std::size_t after, std::size_t undisturbed) {
  double chance = 1;
  for (std::size_t i = 0; i < odd; ++i)
    chance *= static_cast<double>(after - i) / static_cast<double>(after + undisturbed - i);
  return chance;
}

}  // namespace

BodyComparison::BodyComparison(const Scenario& scenario, const Baseline& baseline,
                               std::span<const History* const> histories)
    : scenario_(scenario), baseline_(baseline) {
  if (baseline.endless) return;
  std::vector<std::pair<const History*, const Work*>> undisturbed;
  for (const History* history : histories) {
    const Time notified = Stop(scenario, *history).notified;
    auto& during_stop = during_stop_[history];
    for (const Work& work : history->requests) {
      if (is_compared(work) && work.ended < notified) undisturbed.emplace_back(history, &work);
      if (is_compared(work) && work.ended >= notified) during_stop.push_back(&work);
    }
  }
  if (undisturbed.empty()) return;

  const auto [history, sample] = *std::ranges::max_element(
      undisturbed, {}, [](const auto& one) { return one.second->normalized_digest.has_value(); });
  sample_ = sample;
  Tokens all = tokens_of(*history, *sample);
  all.insert(all.begin(), same_bytes);
  if (sample->normalized_digest) all.insert(all.begin(), same_text);
  set_steady(all);

  std::set<Token> varying;
  for (const auto& [its_history, work] : undisturbed)
    for (const Token token : differences(*its_history, *work)) varying.insert(token);
  set_steady(without(all, {varying.begin(), varying.end()}));
  find_new_words();
  for (const auto& one : undisturbed)
    std::erase_if(new_words_, [&](Token token) { return has(*one.first, *one.second, token); });
  weigh_differences(undisturbed.size());
}

bool BodyComparison::are_identical() const { return std::ranges::binary_search(steady_, same_bytes); }

/// A response with another status has another body, and --expect-body replaces this comparison.
bool BodyComparison::is_compared(const Work& work) const {
  return work.ending == Outcome::completed && work.job.empty() &&
         baseline_.answers.contains(answer_of(work)) && scenario_.request(work.request).expect_body.empty();
}

void BodyComparison::set_steady(Tokens steady) {
  steady_ = std::move(steady);
  const Tokens words = without(steady_, {same_text, same_bytes});
  for (const auto& [history, responses] : during_stop_) absent_[history] = without(words, history->tokens);
}

Tokens BodyComparison::differences(const History& history, const Work& work) const {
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
  if (work.normalized_digest && work.normalized_digest != sample_->normalized_digest) lacks(same_text);
  return missing;
}

/// Where a value varies, an error may put a constant in its place: `null`, or an empty list. Such a word is
/// in every response of two stopping instances. Numbers are left out, because two instances may share a
/// clock.
void BodyComparison::find_new_words() {
  std::map<Token, std::vector<std::size_t>> counts;
  for (const auto& [history, responses] : during_stop_) {
    if (responses.empty()) continue;
    Tokens shared = without(tokens_of(*history, *responses.front()), steady_);
    for (const Work* work : responses)
      std::erase_if(shared,
                    [work, &in = *history](Token token) { return token % 2 == 1 || !has(in, *work, token); });
    for (const Token token : shared) counts[token].push_back(responses.size());
  }
  for (const auto& [token, responses] : counts)
    if (responses.size() > 1 && std::ranges::max(responses) >= threshold::least_with_new_word)
      new_words_.push_back(token);
}

void BodyComparison::weigh_differences(std::size_t undisturbed) {
  struct Count {
    std::size_t responses = 0;
    std::set<const History*> histories;
  };
  std::map<Token, Count> counts;
  std::size_t after = 0;
  for (const auto& [history, responses] : during_stop_) {
    after += responses.size();
    for (const Work* work : responses)
      for (const Token token : differences(*history, *work)) {
        ++counts[token].responses;
        counts[token].histories.insert(history);
      }
  }
  for (const auto& [token, count] : counts) {
    const bool frequent = chance_of(count.responses, after, undisturbed) < threshold::chance;
    const bool twice = count.histories.size() > 1;
    recurs |= twice;
    unlikely |= frequent || token == same_bytes;
    certain |= twice && (frequent || token == same_text);
  }
}

}  // namespace stopdrill

#pragma once

#include "history/observer.hpp"
#include "report/masking/secrets.hpp"

namespace stopdrill {

/// Passes the progress of a run on to `next` with its secrets masked, so that `next` never sees one.
class MaskingObserver : public Observer {
 public:
  MaskingObserver(const Secrets& secrets, std::span<const Scenario> scenarios, Observer& next)
      : secrets_(secrets), next_(next) {
    for (const Scenario& scenario : scenarios) secrets.mask(masked_[scenario.name] = scenario);
  }

  void notice(const Scenario& scenario, const std::string& text) override {
    next_.notice(masked_.at(scenario.name), secrets_.mask(text));
  }
  void waiting(const Scenario& scenario, const DrillSpec& drill, const std::string& what) override {
    next_.waiting(masked_.at(scenario.name), drill, secrets_.mask(what));
  }
  void ended(const Scenario& scenario, const DrillSpec& drill) override {
    next_.ended(masked_.at(scenario.name), drill);
  }
  void finished(std::size_t index, const Result& result) override {
    Run copy;
    Result& masked = copy.scenarios.emplace_back(result);
    secrets_.mask(copy);
    // Its log may have shown more secrets, but `next` must still know the scenario by its name.
    masked.scenario.name = masked_.at(result.scenario.name).name;
    next_.finished(index, masked);
  }

 private:
  const Secrets& secrets_;
  Observer& next_;
  std::map<std::string, Scenario> masked_;  ///< By the name that each has before it is masked.
};

}  // namespace stopdrill

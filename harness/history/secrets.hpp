#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "history/result.hpp"

namespace stopdrill {

/// A mask is this, a name, and `]`.
inline constexpr std::string_view mask_opening = "[secret:";

/// The values that no output may show. Each is replaced by `[secret:NAME]`, where NAME says where it came
/// from and can name an environment variable.
class Secrets {
 public:
  /// Knows of none.
  Secrets() = default;

  /// Finds those of the scenarios and of `environment`, which is laid out as `environ` is.
  Secrets(std::span<const Scenario> scenarios, const char* const* environment);

  std::string mask(std::string_view text) const;

  /// Makes a run fit for reports: masks every string in it, and leaves out a large or binary request body.
  /// Secrets on the command lines of the target's processes are masked too.
  void mask(Run& run) const;

 private:
  void learn(const std::vector<Variable>& found);
  std::string replace(std::string_view text, bool cut) const;
  std::string mask(std::string_view text, bool cut) const;

  std::set<std::string> values_;
  std::map<std::string, std::string, std::less<>> names_;  ///< By each spelling of each value.
  std::map<std::string, int> uses_;                        ///< How many values came under each name.
};

}  // namespace stopdrill

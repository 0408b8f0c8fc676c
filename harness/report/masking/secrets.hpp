#pragma once

#include <map>
#include <set>
#include <span>

#include "history/result.hpp"

namespace stopdrill {

/// A mask is this, a name, and `]`.
inline constexpr std::string_view mask_opening = "[secret:";
/// Ends a mask that stands for several words of a command.
inline constexpr std::string_view several_words = " ...]";

struct Credential;

/// The values that no output may show: credentials, and every value from a variable or a manifest's `env`.
/// Each is replaced by `[secret:NAME]`, where NAME says where it came from and can name a variable.
/// A plain or common value is replaced only beside the word that it followed in the scenario.
class Secrets {
 public:
  /// Finds the secrets in the scenarios and in `environment`, which has the form of `environ`.
  Secrets(std::span<const Scenario> scenarios, const char* const* environment);

  /// `cut` says that the end of the text is missing, so it may end with a part of a secret.
  std::string mask(std::string_view text, bool cut = false) const;
  std::vector<std::string> mask_command(const std::vector<std::string>& words) const;

  /// Masks every string in it, and leaves out a large or binary request body.
  void mask(Scenario& scenario) const;
  /// The same for a whole run. It also finds secrets in the logs and in the command lines of processes.
  void mask(Run& run) const;

 private:
  /// Where a text must stand to be masked.
  enum class Fit { anywhere, whole_word, whole_text };

  /// How to mask one text. Its first `before` and last `after` bytes are not masked.
  struct Rule {
    std::string name;
    Fit fit = Fit::anywhere;
    std::size_t before = 0;
    std::size_t after = 0;
  };

  struct Span {
    std::size_t from = 0;
    std::size_t to = 0;
    std::string_view name;
  };

  void learn(Scenario scenario, const std::vector<Variable>& environment);
  void learn(const std::vector<Credential>& found);
  void learn_value(const Variable& variable, std::string_view line, std::size_t at);
  void learn_everywhere(const Variable& variable);
  void learn_in_place(const Variable& variable, const std::string& before, const std::string& after);
  const std::string& name_for(const Variable& variable);

  /// In order of their starts. Each reaches further than the one before, but they may overlap.
  std::vector<Span> spans_in(std::string_view text, bool cut) const;

  std::map<std::string, Rule, std::less<>> rules_;
  std::set<std::string> everywhere_;  ///< The values that are masked wherever they appear.
  std::map<std::string, std::map<std::string, std::string>> names_;  ///< By source, then by value.
};

}  // namespace stopdrill

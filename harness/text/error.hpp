#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace stopdrill {

/// What stops the harness. What the target does wrong is data, never an Error.
class Error : public std::runtime_error {
 public:
  /// The values are the exit codes.
  enum class Kind { bad_input = 2, cannot_run = 4 };

  Error(Kind kind, const std::string& message, std::vector<std::string> log = {})
      : std::runtime_error(message), kind(kind), log(std::move(log)) {}

  Kind kind;
  std::vector<std::string> log;  ///< The last output of the program that failed.
};

inline Error bad_input(const std::string& message) { return {Error::Kind::bad_input, message}; }

inline Error cannot_run(const std::string& message, std::vector<std::string> log = {}) {
  return {Error::Kind::cannot_run, message, std::move(log)};
}

}  // namespace stopdrill

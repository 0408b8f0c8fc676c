#pragma once

#include <string_view>
#include <vector>

#include "history/result.hpp"

namespace stopdrill {

/// The candidates for a finding's cause on one runtime, and what to do: a sentence or two each.
/// It names no program but its own.
struct Advice {
  Runtime runtime = Runtime::unknown;
  std::string_view cause;
  std::string_view fix;
};

struct Entry {
  FindingId id{};
  Severity severity = Severity::error;
  std::string_view meaning;    ///< One line.
  std::string_view mechanism;  ///< A paragraph.
  std::vector<Advice> advice;  ///< The first is for any runtime.
};

const Entry& entry(FindingId id);

/// The advice for this runtime, or else that for its language, or else the general one.
const Advice& advice(FindingId id, Runtime runtime);

}  // namespace stopdrill

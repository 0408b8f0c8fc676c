#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scenario/value.hpp"

namespace stopdrill {

/// One value for each key of a matrix.
struct Combination {
  std::vector<Value> values;
  std::string label;  ///< ` [signal=TERM, via=nginx]`, to follow the scenario's name.
};

/// The last key varies fastest. A key that the command line replaces does not vary. With no matrix there
/// is one empty combination. Throws a bad-input Error before the first call if there are too many.
void for_each_combination(const Value& matrix, const std::vector<Value>& overrides,
                          const std::function<void(const Combination&)>& visit);

}  // namespace stopdrill

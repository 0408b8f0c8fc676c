#pragma once

#include "scenario/names.hpp"

namespace stopdrill {

/// What the judge should expect of a drill. Each drill states it in its own file.
struct DrillTraits {
  bool is_baseline = false;    ///< Its requests get no signal, and its exit is that of an idle target.
  bool exit_only = false;      ///< It asks only for a normal exit in time.
  bool keeps_serving = false;  ///< The service goes on through it, so every request must complete.
};

/// TEMPORARY: these rows move to the drills' own files.
inline DrillTraits traits_of(DrillName name) {
  using enum DrillName;
  switch (name) {
    case quiet:
      return {.is_baseline = true};
    case silent:
    case stuck:
    case startup:
      return {.exit_only = true};
    case rollout:
    case reload:
      return {.keeps_serving = true};
    default:
      return {};
  }
}

}  // namespace stopdrill

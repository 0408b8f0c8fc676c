#pragma once

#include "judge/proof.hpp"

namespace stopdrill {

/// A drill in one line, once its outcomes and its mark are known.
std::string summary_of(const Case& drill, const Proof& proof);

}  // namespace stopdrill

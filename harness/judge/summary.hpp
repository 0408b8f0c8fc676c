#pragma once

#include "judge/proof.hpp"

namespace stopdrill {

/// A drill in one line, with the mark that it got.
std::string summary_of(const JudgedHistory& drill, Mark mark, const Proof& proof);

}  // namespace stopdrill

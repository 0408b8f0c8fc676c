#pragma once

#include <string>

namespace stopdrill {

/// The JSON Schema of a scenario file, for editors.
std::string scenario_schema();

}  // namespace stopdrill

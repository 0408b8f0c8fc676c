#pragma once

#include "scenario/value.hpp"

namespace stopdrill {

/// The documents that are not empty, with aliases and `<<` expanded. Placeholders and `${VAR}` need no
/// quotes. Throws a bad-input Error with the position of a syntax error, a repeated key or an exceeded limit.
std::vector<Value> parse_yaml(std::string source, const std::string& file);

std::vector<Value> read_yaml(const std::string& file);

/// The text as a YAML scalar that reads back the same, also inside brackets.
std::string yaml_scalar(const std::string& text);

}  // namespace stopdrill

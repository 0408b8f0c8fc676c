#pragma once

#include <initializer_list>
#include <string_view>

namespace stopdrill::test {

/// Whether each need is met: a program's name, `python:MODULE`, or `can:COMMAND` for a shell command that
/// must succeed. If not, it prints the line by which ctest knows a skip; when CI is set, it fails instead.
bool available(std::initializer_list<std::string_view> needs);

}  // namespace stopdrill::test

/// Goes first in a test: ctest calls a test skipped whatever failed before.
#define NEEDS(...) \
  if (!::stopdrill::test::available({__VA_ARGS__})) return

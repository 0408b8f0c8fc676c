#pragma once

#include <string_view>

#include "history/history.hpp"

namespace stopdrill {

/// As a reader knows it: `Go`, `C++`, `nginx`.
inline std::string_view runtime_name(Runtime runtime) {
  switch (runtime) {
    case Runtime::unknown:
      return "Any runtime";
    case Runtime::go:
      return "Go";
    case Runtime::node:
      return "Node";
    case Runtime::python:
      return "Python";
    case Runtime::jvm:
      return "Java";
    case Runtime::ruby:
      return "Ruby";
    case Runtime::cpp:
      return "C++";
    default:
      return name_of(runtime);
  }
}

}  // namespace stopdrill

#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "input/load.hpp"
#include "scenario/choice.hpp"
#include "support/catch.hpp"

namespace stopdrill {

/// A temporary folder of scenario files and manifests.
class Files {
 public:
  Files() { REQUIRE(mkdtemp(folder.data())); }
  Files(const Files&) = delete;
  ~Files() { std::filesystem::remove_all(folder); }

  std::string folder =
      std::filesystem::canonical(std::filesystem::temp_directory_path()) / "stopdrill-test-XXXXXX";

  std::string write(const std::string& name, const std::string& text) const {
    const auto path = std::filesystem::path(folder) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
    return path;
  }

  std::vector<Scenario> load_all(const std::string& text, const std::vector<Value>& overrides = {}) const {
    return load_scenarios({write("a.yaml", text)}, overrides);
  }

  Scenario load(const std::string& text, const std::vector<Value>& overrides = {}) const {
    return load_all(text, overrides).at(0);
  }

  /// The message that the file is refused with.
  std::string refusal(const std::string& text) const {
    try {
      load_all(text);
    } catch (const Error& error) {
      CHECK(error.kind == Error::Kind::bad_input);
      return error.what();
    }
    return "accepted";
  }
};

inline void check_has(const std::string& text, const std::string& part) {
  CAPTURE(text, part);
  CHECK(text.find(part) != std::string::npos);
}

inline Words variables_of(const Program& program) {
  Words pairs;
  for (const auto& [name, value] : program.env) pairs.push_back(std::string(name).append("=").append(value));
  return pairs;
}

}  // namespace stopdrill

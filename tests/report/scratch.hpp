#pragma once

#include <cstdio>
#include <cstdlib>

#include "report/golden.hpp"

namespace stopdrill::test {

/// A folder for one test.
class Scratch {
 public:
  Scratch() { REQUIRE(mkdtemp(path_.data())); }
  Scratch(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(path_); }

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  std::ptrdiff_t entries() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

  /// Saves `text` as `file`, runs a shell command in the folder, and gives all that it printed.
  std::string run(const std::string& text, const std::string& command) const {
    std::ofstream(*this / "file") << text;
    FILE* shell = popen(("cd " + path_ + " && { " + command + "; } 2>&1").c_str(), "r");
    std::string output;
    for (int c = 0; (c = std::fgetc(shell)) != EOF;) output += static_cast<char>(c);
    pclose(shell);
    return output;
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "report-test-XXXXXX";
};

}  // namespace stopdrill::test

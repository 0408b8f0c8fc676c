#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/catch.hpp"

namespace stopdrill::test {

inline std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// Compares text with a file of the source tree. With UPDATE_GOLDEN set, it writes the file first.
inline void check_golden(const std::string& file, const std::string& text) {
  const auto path = std::filesystem::path(SOURCE_DIR) / file;
  if (std::getenv("UPDATE_GOLDEN")) std::ofstream(path) << text;
  INFO("if the change is intended, run with UPDATE_GOLDEN=1 to renew " << file);
  CHECK(text == contents_of(path));
}

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

}  // namespace stopdrill::test

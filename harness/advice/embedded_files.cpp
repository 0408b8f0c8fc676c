#include "advice/embedded_files.hpp"

#include "text/error.hpp"

namespace stopdrill {
namespace {

constexpr std::pair<std::string_view, std::string_view> files[] = {
#include "files.inc"
};

}  // namespace

std::string_view embedded_file(std::string_view path) {
  for (const auto& [name, contents] : files)
    if (name == path) return contents;
  throw cannot_run("this build lacks the file advice/" + std::string(path));
}

std::vector<std::string_view> embedded_files_in(std::string_view folder) {
  std::vector<std::string_view> paths;
  for (const auto& file : files)
    if (file.first.starts_with(folder)) paths.push_back(file.first);
  return paths;
}

}  // namespace stopdrill

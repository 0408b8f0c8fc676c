#include "report/outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <map>

#include "report/formats.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view nowhere = "/dev/null";

std::string render(const std::string& format, const Run& run, bool verbose) {
  if (format == "json") return json_report(run);
  if (format == "junit") return junit_report(run);
  if (format == "markdown") return markdown_report(run, verbose);
  if (format == "html") return html_report(run);
  return repro_script(run, fs::read_symlink("/proc/self/exe").parent_path());
}

std::string cannot_write(const std::string& format, const std::string& path, const std::string& why) {
  return fmt::format("--{}: cannot write '{}': {}", format, path, why);
}

}  // namespace

bool Outputs::takes_stdout() const {
  return std::ranges::any_of(reports,
                             [](const Report& each) { return each.path != nowhere && is_stdout(each.path); });
}

void Outputs::check() const {
  std::map<std::string, std::string_view> taken;
  for (const auto& [format, path] : reports) {
    if (path == nowhere) continue;
    try {
      check_writable(path);
      const std::string file = is_stdout(path) ? "-" : fs::weakly_canonical(fs::absolute(path)).string();
      if (const auto [other, fresh] = taken.emplace(file, format); !fresh)
        throw bad_input(fmt::format("--{} and --{} would both write to {}: give each its own path",
                                    other->second, format,
                                    is_stdout(path) ? "standard output" : "'" + path + "'"));
    } catch (const std::system_error& error) {
      throw bad_input(cannot_write(format, path, error.code().message()));
    }
  }
}

void Outputs::write(const Run& run) const {
  std::vector<std::string> failures;
  for (const auto& [format, path] : reports) {
    try {
      write_whole(path, render(format, run, verbose), format == "repro");
    } catch (const std::system_error& error) {
      // A reader that has seen enough, as `head` has, does not change the verdict.
      if (error.code() != std::errc::broken_pipe)
        failures.push_back(cannot_write(format, path, error.code().message()));
    } catch (const std::exception& error) {
      failures.push_back(cannot_write(format, path, error.what()));
    }
  }
  if (!failures.empty()) throw cannot_run(fmt::to_string(fmt::join(failures, "; ")));
}

}  // namespace stopdrill

#include "report/outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <map>

#include "report/destination.hpp"
#include "report/formats.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {

struct Format {
  std::string_view option;
  std::string Outputs::*path;
  std::string (*render)(const Run&, bool verbose);
  bool executable = false;
};

std::string repro(const Run& run, bool) {
  return repro_script(run, std::filesystem::read_symlink("/proc/self/exe").parent_path());
}

constexpr Format formats[] = {
    {"--json", &Outputs::json, [](const Run& run, bool) { return json_report(run); }},
    {"--junit", &Outputs::junit, [](const Run& run, bool) { return junit_report(run); }},
    {"--markdown", &Outputs::markdown, markdown_report},
    {"--html", &Outputs::html, [](const Run& run, bool) { return html_report(run); }},
    {"--repro", &Outputs::repro, repro, true},
};

constexpr std::string_view nowhere = "/dev/null";

std::string cannot_write(const Format& format, const std::string& path, const std::string& why) {
  return fmt::format("{}: cannot write '{}': {}", format.option, path, why);
}

}  // namespace

bool Outputs::any() const {
  return std::ranges::any_of(formats, [&](const Format& format) { return !(this->*format.path).empty(); });
}

bool Outputs::takes_stdout() const {
  return std::ranges::any_of(formats, [&](const Format& format) {
    return this->*format.path != nowhere && is_stdout(this->*format.path);
  });
}

void Outputs::check() const {
  std::map<std::string, std::string_view> taken;
  for (const Format& format : formats) {
    const std::string& path = this->*format.path;
    if (path.empty() || path == nowhere) continue;
    try {
      check_writable(path);
      if (const auto [other, fresh] = taken.emplace(identity_of(path), format.option); !fresh)
        throw bad_input(fmt::format("{} and {} would both write to {}: give each its own path", other->second,
                                    format.option, is_stdout(path) ? "standard output" : "'" + path + "'"));
    } catch (const std::system_error& error) {
      throw bad_input(cannot_write(format, path, error.code().message()));
    }
  }
}

void Outputs::write(const Run& run) const {
  std::vector<std::string> failures;
  for (const Format& format : formats) {
    const std::string& path = this->*format.path;
    try {
      if (!path.empty()) write_whole(path, format.render(run, verbose), format.executable);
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

#include "cli/commands.hpp"
#include "report/console.hpp"
#include "report/formats.hpp"
#include "scenario/read.hpp"

namespace stopdrill {
namespace {

constexpr std::size_t largest_report = std::size_t{512} << 20;

Run read_run(const std::string& path) {
  const std::string text = read_file(path == "-" ? "/dev/stdin" : path, largest_report);
  try {
    return read_json_report(text);
  } catch (const Error& error) {
    throw bad_input(path + ": " + error.what());
  }
}

}  // namespace

int report(const std::string& json_path, const Outputs& outputs) {
  outputs.check();
  const Run run = read_run(json_path);
  if (outputs.reports.empty()) Console(outputs, run.scenarios.size()).report(run);
  outputs.write(run);
  return 0;
}

}  // namespace stopdrill

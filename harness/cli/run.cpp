#include <fmt/chrono.h>
#include <unistd.h>

#include <filesystem>

#include "cli/commands.hpp"
#include "input/load.hpp"
#include "plan/run.hpp"
#include "report/console.hpp"
#include "report/masking/masking_observer.hpp"

namespace stopdrill {
namespace {

Verdict verdict_of(const Run& run) {
  Verdict worst = run.interrupted ? Verdict::inconclusive : Verdict::pass;
  for (const Result& result : run.scenarios)
    worst =
        std::max({worst, result.final_verdict, result.error.empty() ? Verdict::pass : Verdict::inconclusive});
  return worst;
}

int exit_code(const Run& run) {
  if (run.interrupted) return stopdrill::exit_code(*run.interrupted);
  if (run.verdict == Verdict::fail && !run.comparison) return 1;
  if (std::ranges::any_of(run.scenarios, [](const Result& result) { return !result.error.empty(); }))
    return static_cast<int>(Error::Kind::cannot_run);
  return run.verdict == Verdict::inconclusive && !run.comparison ? 3 : 0;
}

}  // namespace

int run_and_report(const std::vector<Scenario>& scenarios, const Arguments& arguments, bool comparison) {
  arguments.outputs.check();
  const Secrets secrets(scenarios, environ);
  Console console(arguments.outputs, scenarios.size());
  MaskingObserver progress(secrets, scenarios, console);

  Run run{.version = STOPDRILL_VERSION,
          .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          .comparison = comparison,
          .folder = std::filesystem::current_path(),
          .files = arguments.operands,
          .arguments = arguments.words};
  const auto began = std::chrono::steady_clock::now();
  RunOutcome ran = run_scenarios(scenarios, arguments.jobs, progress);
  run.took = std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - began);
  run.scenarios = std::move(ran.results);
  run.interrupted = ran.interrupted;
  run.verdict = verdict_of(run);

  secrets.mask(run);
  console.report(run);
  arguments.outputs.write(run);
  return exit_code(run);
}

int run(const Arguments& arguments) {
  return run_and_report(load_scenarios(arguments.operands, arguments.settings), arguments, false);
}

}  // namespace stopdrill

#include "judge/causes.hpp"

#include "judge/causes_rules.hpp"

namespace stopdrill {
namespace {

Cause cause_of(const Clues& clues) {
  for (const auto rules : {signal_rules(), exit_rules(), loss_rules()})
    for (const CauseRule rule : rules)
      if (auto cause = rule(clues)) return *cause;

  using enum FindingId;
  // What these findings observe is their own cause.
  if (clues.is({dependency_closed, no_close_notice, no_goaway, stays_ready, still_fetching}))
    return {std::string(advice(clues.id, Runtime::unknown).cause)};
  return {"Not established. Candidates: " + std::string(advice_for(clues, clues.id).cause)};
}

}  // namespace

const Advice& advice_for(const Clues& clues, FindingId id) {
  using enum FindingId;
  // A language's advice on these is about its HTTP server, which a queue worker does not run.
  const bool is_for_servers = id == killed || id == over_budget || id == slow_exit;
  const Advice& found = advice(id, clues.runtime);
  const KnownProgram* program = known_program(found.runtime);
  const bool fits = !clues.scenario.is_worker() || !is_for_servers || (program && !program->commands.empty());
  return fits ? found : advice(id, Runtime::unknown);
}

Cause fixed_like(const Clues& clues, FindingId id, std::string text) {
  const Advice& usual = advice_for(clues, id);
  return {std::move(text), std::string(usual.fix), usual.runtime};
}

Cause with_candidates(const Clues& clues, const std::string& known) {
  return {known +
          " The reason is not established. Candidates: " + std::string(advice_for(clues, clues.id).cause)};
}

Cause with_setting(const Clues& clues, std::string_view KnownProgram::*setting, Cause cause) {
  const KnownProgram* program = known_program(clues.runtime);
  if (!program || (program->*setting).empty()) return cause;
  return {cause.text, cause.fix + " " + std::string(program->*setting), clues.runtime};
}

Cause end_the_streams(const Clues& clues, std::string text) {
  if (clues.scenario.protocol == Protocol::websocket)
    return fixed_like(clues, FindingId::unclean_close, std::move(text));
  return with_setting(
      clues, &KnownProgram::streams,
      {std::move(text),
       "Keep a list of the open streams. On the signal end each one between two "
       "messages, before you wait for the requests. Clients then reconnect to another instance."});
}

void diagnose(const Result& result, Finding& finding) {
  const Clues clues(result, finding);
  Cause cause = cause_of(clues);
  if (cause.fix.empty()) cause = fixed_like(clues, finding.id, cause.text);
  finding.runtime = cause.whose;
  finding.cause = cause.text;
  finding.fix = cause.fix;
}

}  // namespace stopdrill

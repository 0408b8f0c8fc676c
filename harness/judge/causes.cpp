#include "judge/causes.hpp"

#include "text/names.hpp"
#include "text/placeholders.hpp"

namespace stopdrill {
namespace {

Cause cause_of(const FindingFacts& facts) {
  for (const auto& rules : {signal_rules(), exit_rules(), loss_rules()})
    for (const CauseRule rule : rules)
      if (Cause cause = rule(facts); !cause.empty()) return cause;
  return {entry(facts.id).cause_is_certain ? "certain-cause" : "not-established"};
}

/// The advice on a finding for the program that is running.
const Advice& advice_for(const FindingFacts& facts, FindingId id) {
  const Advice& found = advice(id, facts.runtime);
  // A language's advice on a late exit is about its HTTP server, which a queue worker does not run.
  const KnownProgram* program = known_program(found.runtime);
  const bool is_for_language = !program || program->commands.empty();
  return facts.has_jobs && is_late_exit(id) && is_for_language ? advice(id, Runtime::unknown) : found;
}

/// The value of each placeholder in advice/causes/. One that this drill did not record is blank or zero.
std::map<std::string_view, std::string> figures_of(const FindingFacts& facts) {
  const auto or_blank = [](const Process* process) { return process ? *process : Process(); };
  const auto since_signal = [&](Time time) {
    return show(time == Time::max() ? 0s : time - facts.signalled);
  };
  const Process server = or_blank(facts.server);
  const Process wrapper = or_blank(facts.wrapper());
  const auto children = facts.surviving_children();
  const Event* last_signal = facts.second_signal();
  const Event* restart = facts.drill.event(EventKind::restart_failed);
  return {
      {"candidates", advice_for(facts, facts.id).cause},
      {"child-without-handler", short_name(or_blank(facts.child_without_handler()))},
      {"close-time", since_signal(facts.closed)},
      {"cut-time", show(facts.cut.value_or(Delay()).measured)},
      {"exit", describe(facts.exit)},
      {"exit-time", show(facts.exit.after)},
      {"general-cause", advice(facts.id, Runtime::unknown).cause},
      {"grace-period", show(facts.scenario.grace_period())},
      {"idle-exit-time", show(facts.idle_exit.value_or(Delay()).measured)},
      {"kill-time", since_signal(facts.killed)},
      {"last-signal", last_signal ? "SIG" + last_signal->detail : ""},
      {"program", runtime_name(facts.runtime)},
      {"server", short_command(server)},
      {"server-path", server.command.substr(0, server.command.find(' '))},
      {"signal", "SIG" + name_of(facts.drill.signal)},
      {"socket-file", restart ? restart->detail : ""},
      {"surviving-child", children.empty() ? "" : short_command(*children.back())},
      {"work", facts.has_jobs ? "job" : "request"},
      {"workers", count_of(facts.surviving_workers(), "worker")},
      {"wrapper", short_command(wrapper)},
      {"wrapper-pid", std::to_string(wrapper.pid)},
  };
}

/// The fix of one section, and the runtime that it is written for.
Advice fix_in(const CauseText& text, const FindingFacts& facts) {
  if (facts.program && facts.program->fixes.contains(text.program_fix))
    return {.runtime = facts.runtime, .fix = facts.program->fixes.at(text.program_fix)};
  if (!text.fix_like) return {.fix = text.fix};
  return text.fix_runtime ? advice(*text.fix_like, *text.fix_runtime) : advice_for(facts, *text.fix_like);
}

void add_sentences(std::string& text, const std::string& more) {
  text += (text.empty() || more.empty() ? "" : " ") + more;
}

}  // namespace

Cause with_fix_for_streams(const FindingFacts& facts, const std::string& name) {
  if (facts.scenario.protocol == Protocol::websocket) return {name, "close-websockets"};
  return {name, "end-streams", "where-to-end-streams"};
}

void write_cause(const FindingFacts& facts, const Cause& cause, Finding& finding) {
  Advice whole;
  for (const std::string& name : cause) {
    if (name.empty()) continue;
    const CauseText& text = cause_texts().at(name);
    const Advice fix = fix_in(text, facts);
    add_sentences(whole.cause, text.cause);
    add_sentences(whole.fix, fix.fix);
    if (fix.runtime != Runtime::unknown) whole.runtime = fix.runtime;
  }
  const Advice& fix = whole.fix.empty() ? advice_for(facts, facts.id) : whole;

  // The figures go in last and in one pass, so braces in a target's command are never read as a placeholder.
  const auto figures = figures_of(facts);
  const auto figure = [&](std::string_view name) {
    return figures.contains(name) ? std::optional(figures.at(name)) : std::nullopt;
  };
  finding.cause = fill_placeholders(whole.cause, figure);
  finding.fix = fill_placeholders(fix.fix, figure);
  finding.runtime = fix.runtime;
}

void diagnose(const Result& result, Finding& finding) {
  const FindingFacts facts(result, finding);
  write_cause(facts, cause_of(facts), finding);
}

}  // namespace stopdrill

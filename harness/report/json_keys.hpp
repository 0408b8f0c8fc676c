#pragma once

#include <tuple>
#include <type_traits>

#include "history/result.hpp"
#include "scenario/options.hpp"

// The keys of the JSON report. Writing, reading and masking all follow this one mapping, so every string that
// is written is also masked. The keys are public: rename a field freely, but never its key.
namespace stopdrill {

template <class Owner, class T, bool omit_default>
struct JsonKey {
  std::string_view name;
  T Owner::*member;
};

template <class Owner, class T>
constexpr JsonKey<Owner, T, false> key(std::string_view name, T Owner::*member) {
  return {name, member};
}

/// A key that is left out while its field has the default value.
template <class Owner, class T>
constexpr JsonKey<Owner, T, true> optional_key(std::string_view name, T Owner::*member) {
  return {name, member};
}

template <class T>
inline constexpr auto json_keys = nullptr;

// clang-format off
template <> inline constexpr auto json_keys<Run> = std::tuple{
    key("verdict", &Run::verdict), key("version", &Run::version), key("started", &Run::started),
    key("took_ms", &Run::took), key("comparison", &Run::comparison), key("interrupted", &Run::interrupted),
    key("folder", &Run::folder), key("files", &Run::files), key("arguments", &Run::arguments),
    key("scenarios", &Run::scenarios)};
template <> inline constexpr auto json_keys<Result> = std::tuple{
    key("verdict", &Result::verdict), key("gate", &Result::final_verdict), key("reason", &Result::reason),
    key("drain_shown_ms", &Result::drain_shown), key("findings", &Result::findings), key("notes", &Result::notes),
    key("unmet", &Result::unmet), key("error", &Result::error), key("error_log", &Result::error_log),
    key("took_ms", &Result::took), key("scenario", &Result::scenario), key("drills", &Result::drills)};
template <> inline constexpr auto json_keys<Finding> = std::tuple{
    key("id", &Finding::id), key("severity", &Finding::severity), key("drills", &Finding::drills),
    key("message", &Finding::message), key("evidence", &Finding::evidence), key("runtime", &Finding::runtime),
    key("cause", &Finding::cause), key("fix", &Finding::fix), key("witness", &Finding::drill_index),
    key("repeats", &Finding::repeats)};
template <> inline constexpr auto json_keys<JudgedDrill> = std::tuple{
    key("name", &DrillSpec::name), key("signal", &DrillSpec::signal), key("repeat", &DrillSpec::repeat),
    key("at_ms", &DrillSpec::at), key("attempt", &DrillSpec::attempt), key("again", &DrillSpec::again),
    key("longer", &DrillSpec::longer), key("controls", &DrillSpec::controls),
    key("exit", &DrillRecord::exit), key("alone", &DrillRecord::alone), key("proxied", &DrillRecord::proxied),
    key("container", &DrillRecord::container), key("witnessed", &DrillRecord::has_socket_evidence),
    key("listener", &DrillRecord::listener), key("unstaged", &DrillRecord::setup_failure),
    key("events", &DrillRecord::events), key("asleep_ms", &DrillRecord::asleep),
    key("awake_ms", &DrillRecord::awake), key("tree", &DrillRecord::tree),
    key("survivors", &DrillRecord::survivors), key("open_connections", &DrillRecord::open_connections),
    key("log", &DrillRecord::log), key("log_omitted", &DrillRecord::log_omitted),
    key("enqueued", &DrillRecord::enqueued), key("prefixes", &DrillRecord::prefixes),
    key("tokens", &DrillRecord::tokens),
    key("mark", &JudgedDrill::mark), key("summary", &JudgedDrill::summary),
    key("drain_shown_ms", &JudgedDrill::drain_shown), key("requests", &JudgedDrill::requests)};
template <> inline constexpr auto json_keys<JudgedWork> = std::tuple{
    key("outcome", &Ruling::outcome), optional_key("lost", &Ruling::lost), optional_key("excuse", &Ruling::excuse),
    optional_key("request", &Work::request), key("curl", &Work::curl), key("status", &Work::status),
    optional_key("job", &Work::job), optional_key("by_replacement", &Work::by_replacement),
    key("hold", &Work::hold), optional_key("reused", &Work::reused), key("sent_ms", &Work::sent),
    optional_key("read_ms", &Work::read), optional_key("settled_ms", &Work::settled),
    optional_key("released_ms", &Work::released), optional_key("answered_ms", &Work::answered),
    key("ended_ms", &Work::ended), key("wire", &Work::ending), optional_key("grpc_status", &Work::grpc_status),
    optional_key("close_code", &Work::close_code), key("length", &Work::length), key("digest", &Work::digest),
    optional_key("wording", &Work::normalized_digest), optional_key("lacks", &Work::lacks),
    optional_key("adds", &Work::adds), optional_key("body_matched", &Work::body_matched),
    optional_key("event_stream", &Work::event_stream), optional_key("close_notice", &Work::close_notice),
    optional_key("unprocessed", &Work::unprocessed), optional_key("upstream_reset", &Work::upstream_reset),
    optional_key("detail", &Work::detail)};
template <> inline constexpr auto json_keys<Event> = std::tuple{
    key("at_ms", &Event::at), key("kind", &Event::kind), key("detail", &Event::detail)};
template <> inline constexpr auto json_keys<Exit> = std::tuple{
    key("code", &Exit::code), key("signal", &Exit::signal), key("after_ms", &Exit::after),
    key("killed", &Exit::killed), key("out_of_memory", &Exit::out_of_memory)};
template <> inline constexpr auto json_keys<Process> = std::tuple{
    key("pid", &Process::pid), key("command", &Process::command), key("runtime", &Process::runtime),
    key("handles_signal", &Process::handles_signal), key("stopped", &Process::stopped),
    key("shares_listener", &Process::shares_listener), key("calls_notify", &Process::calls_notify)};
template <> inline constexpr auto json_keys<LogLine> = std::tuple{
    key("at_ms", &LogLine::at), key("text", &LogLine::text), key("cut", &LogLine::cut)};
template <> inline constexpr auto json_keys<Prefix> = std::tuple{
    key("length", &Prefix::length), key("digest", &Prefix::digest)};

// These three also have the keys that their options name, in scenario/options.cpp.
template <> inline constexpr auto json_keys<Scenario> = std::tuple{
    key("all_drills", &Scenario::all_drills), key("ready_headers", &Scenario::ready_headers),
    key("file", &Scenario::file), key("notes", &Scenario::notes), key("doubts", &Scenario::doubts),
    key("manifest", &Scenario::manifest), key("substitutions", &Scenario::substitutions),
    key("target", &Scenario::target), key("requests", &Scenario::requests)};
template <> inline constexpr auto json_keys<Program> = std::tuple{key("mounts_tmp", &Program::mounts_tmp)};
template <> inline constexpr auto json_keys<Request> = std::tuple{key("data_file", &Request::data_file)};

template <> inline constexpr auto json_keys<Variable> = std::tuple{
    key("name", &Variable::name), key("value", &Variable::value)};
template <> inline constexpr auto json_keys<Service> = std::tuple{
    key("name", &Service::name), key("program", &Service::program), key("ready_log", &Service::ready_log)};
template <> inline constexpr auto json_keys<Dependency> = std::tuple{
    key("name", &Dependency::name), key("address", &Dependency::address)};
template <> inline constexpr auto json_keys<SignalStep> = std::tuple{
    key("signal", &SignalStep::signal), key("after_ms", &SignalStep::after)};
template <> inline constexpr auto json_keys<PreStop> = std::tuple{
    key("sleep_ms", &PreStop::sleep), key("command", &PreStop::command), key("get", &PreStop::get)};
template <> inline constexpr auto json_keys<Expectation> = std::tuple{
    key("verdict", &Expectation::verdict), key("findings", &Expectation::findings),
    key("outcomes", &Expectation::outcomes)};
template <> inline constexpr auto json_keys<Substitution> = std::tuple{
    key("name", &Substitution::name), key("value", &Substitution::value),
    key("before", &Substitution::before), key("after", &Substitution::after)};
template <> inline constexpr auto json_keys<Manifest> = std::tuple{
    key("file", &Manifest::file), key("container", &Manifest::container), key("options", &Manifest::options),
    key("variables", &Manifest::variables)};
// clang-format on

template <class T>
concept JsonObject = !std::is_null_pointer_v<decltype(json_keys<std::remove_const_t<T>>)>;

enum class KeyState {
  present,
  omitted,  ///< An `optional_key` whose field has the default value.
  copy,     ///< Its field is also under another key.
};

/// Calls `visit(name, field, state)` for each key of an object, in the order in which they are written.
template <JsonObject T>
void for_each_key(T& object, const auto& visit) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, Result>) visit("name", object.scenario.name, KeyState::copy);
  // Schema 1 promises the first request among the scenario's own keys, as in `scenario.path`.
  if constexpr (std::is_same_v<Plain, Scenario>)
    for_each_key(object.request(),
                 [&](auto name, auto& field, KeyState) { visit(name, field, KeyState::copy); });
  if constexpr (HasOptions<T>)
    for_each_option(object,
                    [&](const Option&, auto name, auto& field) { visit(name, field, KeyState::present); });
  const auto visit_key = [&]<class Owner, class F, bool omit_default>(JsonKey<Owner, F, omit_default> entry) {
    bool omitted = false;
    if constexpr (omit_default) {
      static const Owner defaults{};
      omitted = object.*entry.member == defaults.*entry.member;
    }
    visit(entry.name, object.*entry.member, omitted ? KeyState::omitted : KeyState::present);
  };
  std::apply([&](auto... entries) { (visit_key(entries), ...); }, json_keys<Plain>);
}

/// Calls `visit` once with every string in `value`, and with the innermost object that holds it.
template <class T>
void for_each_string(T& value, const auto& visit, const auto& holder) {
  if constexpr (std::is_same_v<const T, const std::string>) {
    visit(value, holder);
  } else if constexpr (JsonObject<T>) {
    for_each_key(value, [&](std::string_view, auto& field, KeyState state) {
      if (state != KeyState::copy) for_each_string(field, visit, value);
    });
  } else if constexpr (List<T>) {
    for (auto& item : value) for_each_string(item, visit, holder);
  } else if constexpr (Optional<T>) {
    if (value) for_each_string(*value, visit, holder);
  }
}

void for_each_string(JsonObject auto& object, const auto& visit) { for_each_string(object, visit, object); }

}  // namespace stopdrill

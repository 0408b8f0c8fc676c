#pragma once

#include <string_view>
#include <variant>

#include "scenario/choice.hpp"
#include "scenario/scenario.hpp"
#include "scenario/value.hpp"

namespace stopdrill {

template <class T>
concept Optional = std::is_same_v<const T, const std::optional<typename T::value_type>>;
template <class T>
concept List = std::is_same_v<const T, const std::vector<typename T::value_type>>;

/// The field of a Scenario, a Program or a Request that an option sets.
template <class Owner>
struct OptionField {
  template <class... Types>
  using MemberOfType = std::variant<Types Owner::*...>;

  std::string_view json_key;
  MemberOfType<bool, int, std::string, Duration, Via, Protocol, PreStop, std::optional<int>,
               std::optional<std::string>, std::optional<Duration>, std::optional<Expectation>, Words,
               std::vector<int>, std::vector<Duration>, std::vector<Signal>, std::vector<SignalStep>,
               std::vector<DrillName>, std::vector<FindingId>, std::vector<Variable>, std::vector<Dependency>,
               std::vector<Service>>
      member;
  void (*set)(Owner&, const Value&);
};

/// One row of the table of options. The command line, the YAML keys, the help, the manual, the schema, the
/// JSON report, masking and the command that repeats a scenario are all made from that table.
struct Option {
  enum class Form {
    flag,
    one,
    many,    ///< May be repeated; a list in a file.
    commas,  ///< The same, and `a,b` is two values.
    pairs,   ///< May be repeated; a list or a map in a file. An override replaces only the names it gives.
    words,   ///< A command: a list, or text that is split into words.
    nested,  ///< Has a structure of its own.
  };
  enum class Scope {
    anywhere,
    file,    ///< Only in scenario files.
    run,     ///< Only on the command line: it belongs to the run, not to a scenario.
    output,  ///< The same, and it names a report.
  };

  std::string_view name;
  std::string_view argument;  ///< `D`, `N`, `FILE` and `DIR` also tell the schema and completion its type.
  std::string_view help;      ///< One or two sentences of plain text.
  /// Null if the code that puts scenarios together, or the command line, reads the option itself.
  std::variant<std::nullptr_t, OptionField<Scenario>, OptionField<Program>, OptionField<Request>> field;
  Form form = Form::one;
  Scope scope = Scope::anywhere;
  char letter = 0;
  Words (*choices)() = nullptr;
  std::string_view group;  ///< Its heading in the help. `options()` sets this and `needs` for a whole group.
  std::string_view needs;  ///< An option that must be given too, if there is one.

  bool in_files() const { return scope != Scope::run && scope != Scope::output; }
  bool on_command_line() const { return scope != Scope::file; }
  /// Whether a shell runs its text.
  bool is_hook() const { return form == Form::one && argument.ends_with("COMMAND"); }
  bool repeats() const { return form == Form::many || form == Form::commas || form == Form::pairs; }

  /// Sets its field in the scenario, in the target or in the first request. Throws the Value's error.
  void apply(Scenario& scenario, const Value& value) const;
};

/// Every row, group by group.
const std::vector<Option>& options();

/// Null if there is none.
const Option* find_option(std::string_view name);

/// The keys of a scenario, and those of a service.
Words scenario_keys();
Words service_keys();

template <class T>
concept HasOptions = std::is_constructible_v<decltype(Option::field), OptionField<std::remove_const_t<T>>>;

/// Calls `visit(row, json_key, field)` for each option that sets a field of `owner`.
template <HasOptions Owner>
void for_each_option(Owner& owner, const auto& visit) {
  for (const Option& row : options())
    if (const auto* field = std::get_if<OptionField<std::remove_const_t<Owner>>>(&row.field))
      std::visit([&](auto member) { visit(row, field->json_key, owner.*member); }, field->member);
}

/// The JSON Schema of a scenario file, for editors.
std::string scenario_schema();

}  // namespace stopdrill

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "report/formats.hpp"
#include "report/json_keys.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {

using nlohmann::json;
using nlohmann::ordered_json;

constexpr int schema = 1;

/// Calls `add(name, value)` for each member that the report gives an object.
template <class T>
void for_each_member(const T& object, const auto& add) {
  if constexpr (std::is_same_v<T, Run>) add("schema", schema);
  for_each_key(object, [&](std::string_view name, const auto& field, KeyState state) {
    if (state != KeyState::omitted) add(name, field);
  });
  if constexpr (std::is_same_v<T, JudgedDrill>) {
    auto totals = ordered_json::object();
    for (const auto& [outcome, count] : object.outcomes()) totals[name_of(outcome)] = count;
    add("in_flight", object.in_flight());
    add("outcomes", totals);
  }
}

template <class T>
ordered_json json_of(const T& value) {
  if constexpr (std::is_same_v<T, Duration>) {
    return value % 1ms == 0ms ? ordered_json(value / 1ms) : ordered_json(value / 1.0ms);
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (Optional<T>) {
    return value ? json_of(*value) : ordered_json();
  } else if constexpr (List<T>) {
    auto items = ordered_json::array();
    for (const auto& item : value) items.push_back(json_of(item));
    return items;
  } else if constexpr (JsonObject<T>) {
    ordered_json::object_t members;
    // When this kind of object grows, it copies every member.
    members.reserve(std::tuple_size_v<decltype(json_keys<T>)>);
    for_each_member(value, [&](auto name, const auto& field) { members.emplace_back(name, json_of(field)); });
    return ordered_json(std::move(members));
  } else {
    return value;
  }
}

/// These objects get a line for each member. Any other is written on one line.
template <class T>
constexpr bool is_large = boost::mp11::mp_contains<
    boost::mp11::mp_list<Run, Result, Finding, Scenario, Service, Program, JudgedDrill>, T>::value;

/// Converts one line at a time: a whole document of 10,000 requests takes many times the memory of its text.
template <class T>
void write(std::string& text, const T& value, std::size_t depth) {
  const auto new_line = [&](std::size_t indent) -> std::string& {
    return (text += '\n').append(indent, ' ');
  };
  if constexpr (is_large<T>) {
    text += '{';
    for_each_member(value, [&](std::string_view name, const auto& field) {
      write(new_line(depth + 1).append("\"").append(name).append("\": "), field, depth + 1);
      text += ',';
    });
    text.pop_back();
    new_line(depth) += '}';
  } else {
    if constexpr (List<T>) {
      if (JsonObject<typename T::value_type> && !value.empty()) {
        for (const auto& item : value) {
          text += &item == value.data() ? '[' : ',';
          write(new_line(depth + 1), item, depth + 1);
        }
        new_line(depth) += ']';
        return;
      }
    }
    // ASCII only, so that C1 control codes cannot reach a terminal through `--json -`.
    text += json_of(value).dump(-1, ' ', true, ordered_json::error_handler_t::replace);
  }
}

template <class T>
T known(const std::optional<T>& value, const json& name) {
  if (!value) throw bad_input("the report holds an unknown name, " + name.dump());
  return *value;
}

/// A field whose key is missing keeps its default.
template <class T>
void read(const json& from, T& value) {
  if constexpr (std::is_same_v<T, Duration>) {
    // Bounded, so that sums and differences of times cannot overflow.
    value = Duration(std::llround(std::clamp(from.get<double>(), -1e13, 1e13) * 1000));
  } else if constexpr (std::is_same_v<T, Signal>) {
    value = known(parse_signal(from.get<std::string>()), from);
  } else if constexpr (Named<T>) {
    value = known(named<T>(from.get<std::string>()), from);
  } else if constexpr (Optional<T>) {
    if (!from.is_null()) read(from, value.emplace(typename T::value_type{}));
  } else if constexpr (List<T>) {
    value.clear();
    for (const json& item : from.get_ref<const json::array_t&>()) read(item, value.emplace_back());
  } else if constexpr (JsonObject<T>) {
    const auto& members = from.get_ref<const json::object_t&>();
    for_each_key(value, [&](std::string_view name, auto& field, KeyState) {
      if (const auto found = members.find(name); found != members.end()) read(found->second, field);
    });
  } else {
    from.get_to(value);
  }
}

void check_request_indexes(const Result& result) {
  std::size_t highest = 0;
  for (const JudgedDrill& drill : result.drills)
    for (const Work& work : drill.requests) highest = std::max(highest, work.request);
  if (highest >= result.scenario.requests.size())
    throw bad_input(fmt::format("the report needs request {} of a scenario, but does not list it", highest));
}

}  // namespace

std::string json_report(const Run& run) {
  std::string text;
  write(text, run, 0);
  text += '\n';
  return text;
}

Run read_json_report(std::string_view text) try {
  const json document = json::parse(text);
  if (!document.contains("schema") || !document.contains("scenarios"))
    throw bad_input("not a report from `stopdrill run --json`: it lacks \"schema\" or \"scenarios\"");
  if (const int found = document["schema"]; found > schema)
    throw bad_input(fmt::format("the report has schema {}, and this stopdrill reads up to {}: upgrade it",
                                found, schema));
  Run run;
  read(document, run);
  std::ranges::for_each(run.scenarios, check_request_indexes);
  return run;
} catch (const json::exception& error) {
  throw bad_input(std::string("not a report from `stopdrill run --json`: ") + error.what());
}

}  // namespace stopdrill

#include <fmt/format.h>

#include <boost/nowide/utf/convert.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "history/fields.hpp"
#include "report/formats.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {

using nlohmann::json;

constexpr int schema = 1;

/// What follows a field's name in its key.
template <class T>
constexpr const char* unit() {
  if constexpr (Optional<T> || List<T>) return unit<typename T::value_type>();
  return std::is_same_v<T, Duration> ? "_ms" : "";
}

template <class T, class Holder>
std::string key_of(const char* name, T Holder::*) {
  static const std::map<std::string_view, std::string> keys{{"ending", "wire"},
                                                            {"final_verdict", "gate"},
                                                            {"has_socket_evidence", "witnessed"},
                                                            {"setup_failure", "unstaged"},
                                                            {"drill_index", "witness"},
                                                            {"normalized_digest", "wording"}};
  return keys.contains(name) ? keys.at(name) : std::string(name) + unit<T>();
}

/// Records that come by the thousand, or are small, take one line each.
template <class T>
constexpr bool one_line = !boost::mp11::mp_contains<
    boost::mp11::mp_list<Run, Result, Finding, Scenario, Service, Program, JudgedDrill>, T>::value;

/// Writes as it goes: a document of 10,000 requests would take many times the memory of its text.
class Writer {
 public:
  std::string text;

  void write(const std::string& value) {
    // ASCII only, so that C1 controls cannot reach a terminal through `--json -`.
    const json valid = boost::nowide::utf::convert_string<char>(value.data(), value.data() + value.size());
    text += valid.dump(-1, ' ', true);
  }
  void write(Duration value) { write(static_cast<double>(value.count()) / 1000); }
  void write(Signal value) { text += '"' + name_of(value) + '"'; }
  void write(Named auto value) { text += '"' + name_of(value) + '"'; }

  template <class T>
  std::enable_if_t<std::is_arithmetic_v<T>> write(T value) {
    text += fmt::to_string(value);
  }

  void write(const Optional auto& value) {
    if (value) return write(*value);
    text += "null";
  }

  template <class T>
  void write(const std::vector<T>& items) {
    enclose("[]", Record<T> && !items.empty(), [&] {
      for (const T& item : items) {
        separate();
        write(item);
      }
    });
  }

  template <Record T>
  void write(const T& record) {
    enclose("{}", !one_line<T>, [&] {
      if constexpr (std::is_same_v<T, Run>) member("schema", schema);
      if constexpr (std::is_same_v<T, Result>) member("name", record.scenario.name);
      if constexpr (std::is_same_v<T, Scenario>)
        for_each_field<Request>([&](auto field) { member(field.name, record.request().*field.pointer); });
      for_each_field<T>([&](auto field) {
        const auto& value = record.*field.pointer;
        if (field.name == std::string_view("requests") && std::is_same_v<T, Scenario>) return;
        if (!unremarkable(record, value, field.pointer)) member(key_of(field.name, field.pointer), value);
      });
      if constexpr (std::is_same_v<T, JudgedDrill>) totals(record);
    });
  }

 private:
  /// A request leaves out the flags, texts, lists and options that are at their defaults.
  template <class T, class Field>
  static bool unremarkable(const T&, const Field& value, auto pointer) {
    if constexpr (std::is_same_v<T, JudgedWork> &&
                  (Optional<Field> || List<Field> || std::is_same_v<Field, bool> ||
                   std::is_same_v<Field, std::string>)) {
      static const JudgedWork blank;
      return value == blank.*pointer;
    }
    return false;
  }

  void totals(const JudgedDrill& history) {
    member("in_flight", history.in_flight());
    key("outcomes");
    enclose("{}", false, [&] {
      for (const auto& [outcome, count] : history.outcomes()) member(name_of(outcome), count);
    });
  }

  void key(const std::string& name) {
    separate();
    text.append("\"").append(name).append("\": ");
  }

  void member(const std::string& name, const auto& value) {
    key(name);
    write(value);
  }

  void separate() {
    const bool first = text.back() == '{' || text.back() == '[';
    if (!first) text += tall_ ? "," : ", ";
    if (tall_) text.append("\n").append(depth_, ' ');
  }

  void enclose(const char* brackets, bool tall, const auto& fill) {
    const bool outer = std::exchange(tall_, tall);
    text += brackets[0];
    ++depth_;
    fill();
    --depth_;
    if (tall) text.append("\n").append(depth_, ' ');
    text += brackets[1];
    tall_ = outer;
  }

  std::size_t depth_ = 0;
  bool tall_ = false;
};

template <class T>
T known(const std::optional<T>& value, const json& name) {
  if (!value) throw bad_input("the report holds an unknown name, " + name.dump());
  return *value;
}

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
    for (const json& item : from.get_ref<const json::array_t&>()) read(item, value.emplace_back());
  } else if constexpr (Record<T>) {
    const auto& members = from.get_ref<const json::object_t&>();
    if constexpr (std::is_same_v<T, Result>) value.scenario.name = from.value("name", "");
    if constexpr (std::is_same_v<T, Scenario>) read(from, value.request());
    for_each_field<T>([&](auto field) {
      const auto found = members.find(key_of(field.name, field.pointer));
      if (found != members.end()) read(found->second, value.*field.pointer);
    });
  } else {
    from.get_to(value);
  }
}

}  // namespace

std::string json_report(const Run& run) {
  Writer writer;
  writer.write(run);
  writer.text += '\n';
  return std::move(writer.text);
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
  return run;
} catch (const json::exception& error) {
  throw bad_input(std::string("not a report from `stopdrill run --json`: ") + error.what());
}

}  // namespace stopdrill

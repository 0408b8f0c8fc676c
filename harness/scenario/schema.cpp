#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <nlohmann/json.hpp>

#include "scenario/options.hpp"

namespace stopdrill {
namespace {

using Json = nlohmann::ordered_json;
using Form = Option::Form;

Json typed(const char* type) { return {{"type", type}}; }
Json any_of(const std::vector<Json>& choices) { return {{"anyOf", choices}}; }
Json list_of(const Json& item) { return {{"type", "array"}, {"items", item}}; }
Json map_of(const Json& item) { return {{"type", "object"}, {"additionalProperties", item}}; }
Json one_or_list(const Json& item) { return any_of({item, list_of(item)}); }
Json scalar() { return {{"type", Json::array({"string", "number", "boolean"})}}; }

Json record(const Json& properties) {
  return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
}

/// Any value may also come from `${VAR}`.
Json text_like(const std::string& item, bool commas) {
  const std::string pattern = commas ? fmt::format("({0})( *, *({0}))*", item) : item;
  return {{"type", "string"}, {"pattern", "^(" + pattern + ")$|\\$\\{"}};
}

Json duration(bool commas = false) {
  return any_of({text_like("0|([0-9.]+ *([mMuU]?[sS]|[mMhH]) *)+", commas), Json{{"const", 0}}});
}

/// The `enum` is what an editor offers; the pattern lets any letter case through, as the reader does.
Json choice(const Words& words, bool commas = false) {
  std::string pattern;
  for (const char letter : fmt::format("{}", fmt::join(words, "|"))) {
    const char upper = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
    pattern += upper == letter ? std::string{letter} : std::string{'[', upper, letter, ']'};
  }
  return any_of({Json{{"enum", words}}, text_like(pattern, commas)});
}

Json item_of(const Option& option) {
  const bool commas = option.form == Form::commas;
  if (option.form == Form::flag)
    return any_of({typed("boolean"), choice({"true", "false", "yes", "no", "on", "off"})});
  if (option.argument == "D") return duration(commas);
  if (option.argument == "N") return any_of({typed("integer"), text_like("[0-9]+", commas)});
  if (option.argument == "SIGNAL") return any_of({Json{{"enum", option.choices()}}, scalar()});
  return option.choices ? choice(option.choices(), commas) : scalar();
}

Json reference(std::string_view key) { return {{"$ref", fmt::format("#/properties/{}", key)}}; }

Json nested(std::string_view name) {
  Json keys = Json::object();
  if (name == "signals") {
    Json step = record({{"signal", scalar()}, {"after", duration()}});
    step["required"] = Json::array({"signal"});
    return one_or_list(step);
  }
  if (name == "expect") {
    keys["verdict"] = choice(words_of<Verdict>());
    keys["findings"] = one_or_list(choice(words_of<FindingId>(), true));
    keys["outcomes"] = one_or_list(choice(words_of<Outcome>(), true));
    return any_of({record(keys), keys["verdict"]});
  }
  if (name == "services") {
    for (const std::string& key : service_keys()) keys[key] = find_option(key) ? reference(key) : scalar();
    return any_of({map_of(record(keys)), list_of(record(keys))});
  }
  for (const std::string& key : scenario_keys())
    if (key != "matrix") keys[key] = one_or_list(reference(key));
  return record(keys);
}

Json schema_of(const Option& option) {
  if (option.form == Form::nested) return nested(option.name);
  if (option.form == Form::pairs) return one_or_list(any_of({typed("string"), map_of(scalar())}));
  return option.repeats() || option.form == Form::words ? one_or_list(item_of(option)) : item_of(option);
}

}  // namespace

std::string scenario_schema() {
  Json keys;
  for (const Option& option : options()) {
    if (!option.in_files()) continue;
    Json& key = keys[std::string(option.name)];
    key["description"] = option.help;
    key.update(schema_of(option));
  }
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "stopdrill scenario"}};
  schema.update(record(keys));
  return schema.dump(2) + "\n";
}

}  // namespace stopdrill

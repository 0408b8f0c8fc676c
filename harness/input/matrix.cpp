#include "input/matrix.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "scenario/limits.hpp"
#include "scenario/options.hpp"
#include "scenario/read.hpp"

namespace stopdrill {
namespace {

std::string label_of(const Value& value) {
  Words parts;
  for (const Value& item : value.items)
    parts.push_back((value.is_map() ? item.key + "=" : "") + label_of(item));
  return value.text + fmt::format("{}", fmt::join(parts, " "));
}

bool is_replaced(const Value& axis, const std::vector<Value>& overrides) {
  if (find_option(axis.key)->form == Option::Form::pairs) return false;
  return std::ranges::count(overrides, axis.key == "signals" ? "signal" : axis.key, &Value::key) > 0;
}

}  // namespace

void for_each_combination(const Value& matrix, const std::vector<Value>& overrides,
                          const std::function<void(const Combination&)>& visit) {
  std::vector<std::vector<Value>> axes;
  std::size_t count = 1;
  for (const Value& axis : matrix.items) {
    if (axis.key == "matrix") throw axis.error("a matrix cannot contain another matrix");
    if (is_replaced(axis, overrides)) continue;
    count *= axes.emplace_back(each(axis)).size();
    if (count == 0) throw axis.error("needs at least one value");
    if (count > limits::matrix)
      throw matrix.error(fmt::format("has more than the limit of {} combinations", limits::matrix));
  }
  for (std::size_t index = 0; index < count; ++index) {
    Combination combination;
    Words labels;
    std::size_t stride = count;
    for (const std::vector<Value>& axis : axes) {
      stride /= axis.size();
      const Value& value = combination.values.emplace_back(axis[index / stride % axis.size()]);
      if (value.key != "name") labels.push_back(value.key + "=" + label_of(value));
    }
    if (!labels.empty()) combination.label = fmt::format(" [{}]", fmt::join(labels, ", "));
    visit(combination);
  }
}

}  // namespace stopdrill

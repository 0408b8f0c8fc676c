#pragma once

#include <algorithm>
#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>
#include <boost/mp11/algorithm.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stopdrill {

/// An enum with BOOST_DESCRIBE_ENUM. Its public names are its enumerators, with `-` for `_`.
template <class E>
concept Named = boost::describe::has_describe_enumerators<E>::value;

template <Named E>
const std::vector<std::pair<E, std::string>>& names() {
  static const auto table = [] {
    std::vector<std::pair<E, std::string>> rows;
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<E>>([&](auto row) {
      std::string& name = rows.emplace_back(row.value, row.name).second;
      std::replace(name.begin(), name.end(), '_', '-');
    });
    return rows;
  }();
  return table;
}

template <Named E>
const std::string& name_of(E value) {
  return names<E>().at(static_cast<std::size_t>(value)).second;
}

/// `empty reply`
template <Named E>
std::string words_for(E value) {
  std::string words = name_of(value);
  std::replace(words.begin(), words.end(), '-', ' ');
  return words;
}

template <Named E>
std::optional<E> named(std::string_view name) {
  for (const auto& [value, known] : names<E>())
    if (known == name) return value;
  return std::nullopt;
}

/// `1 request`, `8 requests`.
inline std::string count_of(std::size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace stopdrill

#include "text/duration.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <cmath>

namespace stopdrill {
namespace {

struct Unit {
  std::string_view name;
  Duration size;
};

// Largest first, which is the order that the parts of a duration must have.
constexpr std::array<Unit, 5> units{{{"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}, {"us", 1us}}};

// Up to here a double holds every whole microsecond with room to round; it is 35 years.
constexpr double longest = 0x1p50;

std::string_view take(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  const std::string lower = boost::to_lower_copy(std::string(text), std::locale::classic());
  std::string_view rest = lower;
  double total = 0;
  auto unit = units.begin();
  take(rest, " ");
  if (rest == "0") return 0s;
  do {
    const std::string_view digits = take(rest, "0123456789.");
    double count = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
    if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
    take(rest, " ");
    const std::string_view name = take(rest, "hmsu");
    take(rest, " ");
    while (unit != units.end() && unit->name != name) ++unit;
    if (unit == units.end()) return std::nullopt;
    total += count * static_cast<double>((unit++)->size.count());
  } while (!rest.empty());
  if (total > longest) return std::nullopt;
  return Duration(std::llround(total));
}

std::string show(Duration duration) {
  const double ms = std::chrono::duration<double, std::milli>(duration).count();
  if (std::abs(ms) >= 999.5) return fmt::format("{} s", std::round(ms / 100) / 10);
  // Adding zero turns the -0 that rounding can give into 0.
  return fmt::format("{} ms", (std::abs(ms) < 1 ? std::round(ms * 10) / 10 : std::round(ms)) + 0.0);
}

std::string spell(Duration duration) {
  if (duration % 1s == 0s) return fmt::format("{}s", duration / 1s);
  if (duration % 1ms == 0s) return fmt::format("{}ms", duration / 1ms);
  return fmt::format("{}us", duration.count());
}

}  // namespace stopdrill

#include "text/signal.hpp"

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <utility>

namespace stopdrill {
namespace {

// A signal's usual name comes before its aliases.
constexpr auto known = std::to_array<std::pair<std::string_view, int>>({
    {"HUP", SIGHUP},   {"INT", SIGINT},       {"QUIT", SIGQUIT},     {"ILL", SIGILL},   {"TRAP", SIGTRAP},
    {"ABRT", SIGABRT}, {"BUS", SIGBUS},       {"FPE", SIGFPE},       {"KILL", SIGKILL}, {"USR1", SIGUSR1},
    {"SEGV", SIGSEGV}, {"USR2", SIGUSR2},     {"PIPE", SIGPIPE},     {"ALRM", SIGALRM}, {"TERM", SIGTERM},
    {"CHLD", SIGCHLD}, {"CONT", SIGCONT},     {"STOP", SIGSTOP},     {"TSTP", SIGTSTP}, {"TTIN", SIGTTIN},
    {"TTOU", SIGTTOU}, {"URG", SIGURG},       {"XCPU", SIGXCPU},     {"XFSZ", SIGXFSZ}, {"PROF", SIGPROF},
    {"IO", SIGIO},     {"VTALRM", SIGVTALRM}, {"WINCH", SIGWINCH},   {"PWR", SIGPWR},   {"SYS", SIGSYS},
    {"IOT", SIGABRT},  {"POLL", SIGIO},       {"STKFLT", SIGSTKFLT}, {"CLD", SIGCHLD},
});

std::optional<Signal> counted_from(int origin, int direction, std::string_view digits, int lowest) {
  unsigned char count = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  const int number = origin + direction * count;
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  if (number < lowest || number > SIGRTMAX) return std::nullopt;
  return Signal{number};
}

}  // namespace

std::optional<Signal> parse_signal(std::string_view text) {
  const std::string upper = boost::to_upper_copy(std::string(text), std::locale::classic());
  std::string_view name = upper;
  if (name.starts_with('-')) name.remove_prefix(1);
  if (name.starts_with("SIG")) name.remove_prefix(3);
  for (const auto& [known_name, number] : known)
    if (known_name == name) return Signal{number};
  if (name == "RTMIN") return Signal{SIGRTMIN};
  if (name == "RTMAX") return Signal{SIGRTMAX};
  if (name.starts_with("RTMIN+")) return counted_from(SIGRTMIN, 1, name.substr(6), SIGRTMIN);
  if (name.starts_with("RTMAX-")) return counted_from(SIGRTMAX, -1, name.substr(6), SIGRTMIN);
  return counted_from(0, 1, name, 1);
}

std::string name_of(Signal signal) {
  const int number = static_cast<int>(signal);
  for (const auto& [name, known_number] : known)
    if (known_number == number) return std::string(name);
  if (number == SIGRTMIN) return "RTMIN";
  if (number > SIGRTMIN && number <= SIGRTMAX) return "RTMIN+" + std::to_string(number - SIGRTMIN);
  return std::to_string(number);
}

}  // namespace stopdrill

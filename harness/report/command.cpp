#include "report/command.hpp"

#include <fmt/format.h>

namespace stopdrill {
namespace {

/// Several words as one option takes them.
std::string joined(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? "'" : " '";
    for (const char c : word) line += c == '\'' ? "'\\''" : std::string(1, c);
    line += '\'';
  }
  return line;
}

/// Spells each option that has a value.
struct Options {
  Shell& shell;
  std::string text;

  void add(std::string_view name, const std::string& value) {
    if (!value.empty())
      text += fmt::format(" \\\n  --{}{}{}", name, value[0] == '-' ? '=' : ' ', shell.word(value));
  }
  void add(std::string_view name, bool flag) { text += flag ? fmt::format(" \\\n  --{}", name) : ""; }
  void add(std::string_view name, int number) { add(name, std::to_string(number)); }
  void add(std::string_view name, Duration duration) { add(name, spell(duration)); }
  void add(std::string_view name, const Variable& variable) {
    add(name, variable.name + "=" + variable.value);
  }
  void add(std::string_view name, const Dependency& relay) { add(name, relay.name + "=" + relay.address); }

  template <class T>
  void add(std::string_view name, const T& value) {
    if constexpr (std::is_enum_v<T>) {
      add(name, name_of(value));
    } else if constexpr (std::ranges::range<T>) {
      for (const auto& item : value) add(name, item);
    } else if (value) {
      add(name, *value);
    }
  }
};

}  // namespace

std::string stopdrill_command(const Scenario& scenario, Shell& shell) {
  const Scenario usual;
  const Program& target = scenario.target;
  Options options{shell};
  const auto changed = [&](std::string_view name, auto member) {
    if (scenario.*member != usual.*member) options.add(name, scenario.*member);
  };
  options.add("port", target.port);
  options.add("unix-socket", scenario.unix_socket);
  options.add("ready", scenario.ready);
  changed("start-timeout", &Scenario::start_timeout);
  options.add("env", target.env);
  options.add("cwd", target.cwd);
  options.add("before", target.before);
  changed("via", &Scenario::via);
  options.add("dependency", scenario.dependencies);

  options.add("image", target.image);
  options.add("init", target.init);
  options.add("entrypoint", joined(target.entrypoint));
  options.add("volume", target.volumes);
  options.add("network", target.network);
  options.add("user", target.user);
  options.add("workdir", target.workdir);

  changed("path", &Scenario::path);
  if (scenario.method != (scenario.data ? "POST" : "GET")) options.add("request", scenario.method);
  options.add("header", scenario.headers);
  if (scenario.data)
    options.text +=
        " \\\n  --data " + shell.word(scenario.data_file.empty() ? *scenario.data : "@" + scenario.data_file);
  options.add("expect-status", scenario.expect_status);
  options.add("expect-body", scenario.expect_body);
  options.add("timeout", scenario.timeout);
  changed("concurrency", &Scenario::concurrency);
  changed("protocol", &Scenario::protocol);
  options.add("tls", scenario.tls);
  options.add("cacert", scenario.cacert);
  options.add("cert", scenario.cert);
  options.add("key", scenario.key);

  options.add("signal", scenario.signals);
  options.add("at", scenario.at);
  options.add("grace", scenario.grace);
  options.add("hold", scenario.hold);
  if (scenario.platform != (target.image.empty() ? "process" : "docker"))
    options.add("platform", scenario.platform);
  options.add("lag", scenario.lag);
  const PreStop& hook = scenario.pre_stop;
  const bool hook_is_text =
      hook.command.size() == 3 && hook.command[0] == "/bin/sh" && hook.command[1] == "-c";
  options.add("pre-stop", hook.sleep > 0s ? spell(hook.sleep)
                          : hook_is_text  ? hook.command[2]
                                          : joined(hook.command));

  options.add("enqueue", scenario.enqueue);
  options.add("job-started", scenario.job_started);
  options.add("job-done", scenario.job_done);
  changed("recover", &Scenario::recover);

  options.add("drill", scenario.drills);
  if (scenario.all_drills) options.add("drill", std::string("all"));
  options.add("strict", scenario.strict);
  options.add("allow", scenario.allow);
  options.add("max-exit", scenario.max_exit);
  options.add("expect-log", scenario.expect_log);
  options.add("after", scenario.after);
  changed("repeat", &Scenario::repeat);

  // Only a file can give these.
  const bool needs_file = !scenario.services.empty() || !scenario.schedule.empty();
  if (needs_file) options.text += " \\\n  " + shell.word(scenario.file);
  if (!needs_file && !target.command.empty()) options.text += " \\\n  --" + shell.words(target.command);
  return "stopdrill run" + options.text + "\n";
}

}  // namespace stopdrill

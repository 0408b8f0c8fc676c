#include "report/command.hpp"

#include <fmt/format.h>

#include "history/secrets.hpp"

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

bool hides_several_words(const std::vector<std::string>& words) {
  return std::ranges::any_of(words, [](const std::string& word) {
    return word.find(several_words, word.find(mask_opening)) != word.npos;
  });
}

/// Whether it has what no option can give.
bool needs_file(const Scenario& scenario) {
  const auto is_hidden = [&](std::string_view option, const std::vector<std::string>& words) {
    return !scenario.file.empty() && !scenario.manifest.sets(option) && hides_several_words(words);
  };
  return !scenario.services.empty() || !scenario.schedule.empty() ||
         is_hidden("command", scenario.target.command) || is_hidden("entrypoint", scenario.target.entrypoint);
}

/// Spells each option that has a value, unless the manifest will give it again.
struct Options {
  Shell& shell;
  const Manifest& manifest;
  std::string text;

  void add(std::string_view name, const std::string& value) {
    if (!value.empty() && !manifest.sets(name))
      text += fmt::format(" \\\n  --{}{}{}", name, value[0] == '-' ? '=' : ' ', shell.word(value));
  }
  void add(std::string_view name, bool flag) {
    if (flag && !manifest.sets(name)) text += fmt::format(" \\\n  --{}", name);
  }
  void add(std::string_view name, int number) { add(name, std::to_string(number)); }
  void add(std::string_view name, Duration duration) { add(name, spell(duration)); }
  void add(std::string_view name, const Variable& variable) {
    if (!std::ranges::count(manifest.variables, variable.name))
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

bool needs_its_files(const Scenario& scenario) {
  return needs_file(scenario) || !scenario.manifest.variables.empty() || !scenario.ready_headers.empty();
}

std::string stopdrill_command(const Scenario& scenario, Shell& shell) {
  const Scenario usual;
  const Program& target = scenario.target;
  const Manifest& manifest = scenario.manifest;
  Options options{shell, manifest};
  const auto changed = [&](std::string_view name, auto member) {
    if (scenario.*member != usual.*member) options.add(name, scenario.*member);
  };
  // What came through a pipe is gone, so the script asks for it as it does for a secret.
  const bool piped = manifest.file.starts_with("/dev/") || manifest.file.starts_with("/proc/");
  options.add("manifest", piped ? fmt::format("{}MANIFEST]", mask_opening) : manifest.file);
  options.add("container", manifest.container);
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
  if (!hides_several_words(target.entrypoint)) options.add("entrypoint", joined(target.entrypoint));
  options.add("volume", target.volumes);
  options.add("network", target.network);
  options.add("user", target.user);
  options.add("workdir", target.workdir);

  if (scenario.request().path != "/") options.add("path", scenario.request().path);
  if (scenario.request().method != (scenario.request().data ? "POST" : "GET"))
    options.add("request", scenario.request().method);
  options.add("header", scenario.request().headers);
  if (scenario.request().data)
    options.text += " \\\n  --data " + shell.word(scenario.request().data_file.empty()
                                                      ? *scenario.request().data
                                                      : "@" + scenario.request().data_file);
  options.add("expect-status", scenario.request().expect_status);
  options.add("expect-body", scenario.request().expect_body);
  options.add("timeout", scenario.timeout);
  changed("concurrency", &Scenario::concurrency);
  // A manifest has defaults of its own for the protocol and the platform.
  if (scenario.protocol != usual.protocol || !manifest.file.empty())
    options.add("protocol", scenario.protocol);
  options.add("tls", scenario.tls);
  options.add("cacert", scenario.cacert);
  options.add("cert", scenario.cert);
  options.add("key", scenario.key);

  options.add("signal", scenario.signals);
  options.add("at", scenario.at);
  options.add("grace", scenario.grace);
  options.add("hold", scenario.hold);
  if (scenario.platform != (target.image.empty() ? "process" : "docker") || !manifest.file.empty())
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

  if (needs_file(scenario))
    options.text += " \\\n  " + shell.word(scenario.file);
  else if (!target.command.empty() && !manifest.sets("command"))
    options.text += " \\\n  --" + shell.words(target.command);
  return "stopdrill run" + options.text + "\n";
}

}  // namespace stopdrill

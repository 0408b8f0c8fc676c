#include "target/environment.hpp"

#include <sys/stat.h>

#include "scenario/variables.hpp"
#include "text/error.hpp"
#include "text/placeholders.hpp"

namespace stopdrill {

void name_address(Names& names, const std::string& name, const Address& address) {
  names[name] = address.text();
  names[name + ".host"] = address.host;
  names[name + ".port"] = std::to_string(address.port);
}

Environment::Environment(Loop& loop, const Guardian& guardian, const Target& target, Names outside,
                         Names inside)
    : loop_(loop),
      guardian_(guardian),
      target_(target),
      program_(target.program()),
      outside_(std::move(outside)),
      inside_(std::move(inside)),
      folder_(guardian) {}

int Environment::port(std::string_view name) {
  if (name == "port" && program_.port) return *program_.port;
  return ports_.try_emplace(std::string(name)).first->second.number();
}

std::string Environment::tmp() {
  if (!target_.offers().isolation) return folder_.path();
  // The container's user may be anyone. On this machine, the private folder around it keeps others out.
  std::string shared = folder_.path() + "/shared";
  if (::mkdir(shared.c_str(), 0700) == 0) ::chmod(shared.c_str(), 0777);
  return shared;
}

std::optional<std::string> Environment::value_of(std::string_view name, const Names& names) {
  if (const auto known = names.find(name); known != names.end()) return known->second;
  if (name == "tmp") return tmp();
  if (name.starts_with("port") && name.size() <= 6 && name.find_first_not_of("0123456789", 4) == name.npos)
    return std::to_string(port(name));
  return std::nullopt;
}

std::string Environment::fill(const std::string& text, const Names& names) {
  return fill_placeholders(text, [&](std::string_view name) { return value_of(name, names); });
}

std::vector<std::string> Environment::fill_hook(const std::vector<std::string>& command, const Names& names) {
  return fill_command(command, [&](std::string_view name) {
    const auto variable = variable_in(name);
    return variable ? from_environment(*variable) : value_of(name, names);
  });
}

Program Environment::resolve(Program program, const Names& names) {
  for (auto* words : {&program.command, &program.entrypoint, &program.volumes})
    for (std::string& word : *words) word = fill(word, names);
  for (Variable& variable : program.env) variable.value = fill(variable.value, names);
  program.cwd = fill(program.cwd, names);
  return program;
}

void Environment::run_before(Duration limit) {
  if (program_.before.empty()) return;
  if (auto [failure, output] = run_shell(program_.before, limit); !failure.empty())
    throw cannot_run("--before " + failure, std::move(output));
}

std::unique_ptr<Instance> Environment::start(bool serves, Log::Reader reader) {
  Program program = resolve(program_, inside_);
  const auto set_default = [&](const char* name, const std::string& value) {
    if (std::ranges::find(program.env, name, &Variable::name) == program.env.end())
      program.env.push_back({name, value});
  };
  // Python would keep its log in a buffer, since it writes to a pipe.
  set_default("PYTHONUNBUFFERED", "1");
  if (serves) {
    if (program.port && program.shares_network())
      for (const Socket& listener : Sockets::of()->listeners())
        if (listener.local.port == *program.port)
          throw cannot_run("another process already listens on " + listener.local.text() +
                           ": stop it, or choose another --port");
    program.port = port("port");
    set_default("PORT", std::to_string(*program.port));
  }
  if (target_.offers().isolation && (program.mounts_tmp || folder_.exists()))
    program.volumes.push_back(tmp() + ":" + tmp());
  return target_.start({loop_, guardian_, program, std::move(reader)});
}

HookResult Environment::run(const std::vector<std::string>& command, Instant deadline) {
  std::erase_if(hooks_, [](const auto& hook) { return hook->gone().has_value(); });
  const Instant began = Clock::now();
  Program on_host = resolve({.env = program_.env, .cwd = program_.cwd}, outside_);
  on_host.command = fill_hook(command, outside_);
  // A container's variables, PATH above all, do not apply on this machine.
  if (target_.offers().isolation) on_host.env.clear();
  Instance& child = *hooks_.emplace_back(start_child({loop_, guardian_, on_host}));
  loop_.until([&] { return child.ending().has_value(); }, deadline);

  HookResult result{.output = child.log().tail()};
  if (const auto& ending = child.ending()) {
    if (ending->exit.code != 0) result.failure = describe(ending->exit);
  } else {
    result.failure =
        "did not finish in " + show(std::chrono::round<std::chrono::milliseconds>(deadline - began));
    hooks_.pop_back();
  }
  return result;
}

bool Environment::owns(const Address& listener) const {
  if (listener.is_unix()) return folder_.holds(listener.host);
  return std::ranges::any_of(ports_,
                             [&](const auto& entry) { return entry.second.number() == listener.port; });
}

}  // namespace stopdrill

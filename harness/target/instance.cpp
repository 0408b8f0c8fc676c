#include "target/instance.hpp"

#include <array>
#include <csignal>
#include <filesystem>

#include "os/processes.hpp"
#include "target/environment.hpp"

namespace stopdrill {
namespace {

constexpr auto interpreters = std::to_array<std::pair<std::string_view, Runtime>>({
    {"node", Runtime::node},      {"nodejs", Runtime::node},      {"python", Runtime::python},
    {"pypy", Runtime::python},    {"java", Runtime::jvm},         {"ruby", Runtime::ruby},
    {"nginx", Runtime::nginx},    {"sh", Runtime::shell},         {"dash", Runtime::shell},
    {"bash", Runtime::shell},     {"ash", Runtime::shell},        {"zsh", Runtime::shell},
    {"npm", Runtime::npm},        {"npx", Runtime::npm},          {"yarn", Runtime::npm},
    {"pnpm", Runtime::npm},       {"docker-init", Runtime::init}, {"tini", Runtime::init},
    {"dumb-init", Runtime::init}, {"podman-init", Runtime::init},
});

Runtime by_name(const std::filesystem::path& program) {
  std::string name = program.filename();
  name.erase(name.find_last_not_of("0123456789.:") + 1);
  const auto found = std::ranges::find(interpreters, name, &std::pair<std::string_view, Runtime>::first);
  return found == interpreters.end() ? Runtime::unknown : found->second;
}

Runtime runtime_of(int pid, const std::string& command) {
  const std::string folder = "/proc/" + std::to_string(pid);
  std::error_code hidden;
  // The title comes first, because npm is node under another name; puma and gunicorn rename themselves.
  for (const Runtime runtime : {by_name(command.substr(0, command.find(' '))),
                                by_name(std::filesystem::read_symlink(folder + "/exe", hidden))})
    if (runtime != Runtime::unknown) return runtime;

  constexpr std::string_view go_build_note("\x04\0\0\0Go\0\0", 8);
  return read_start(folder + "/exe", 4096).find(go_build_note) != std::string::npos ? Runtime::go
                                                                                    : Runtime::unknown;
}

/// glibc blocks every signal while it starts a thread, which can take long on a busy machine. A mask that the
/// program chose never has signal 32, because glibc keeps that one for itself.
bool handles(const ProcessStatus& status, int signal) {
  constexpr int reserved_signal = 32;
  return status.catches(signal) || (status.blocks(signal) && !status.blocks(reserved_signal));
}

/// Go catches SIGTERM with or without a handler. But the first `signal.Notify` starts a thread that blocks
/// the signals which were not asked for, and Go otherwise leaves SIGTTIN alone. That thread never blocks
/// SIGSEGV, unlike a thread that is starting or is in a signal handler, which blocks everything.
bool calls_notify(int pid) {
  return std::ranges::any_of(threads_of(pid), [](int thread) {
    const ProcessStatus status = status_of(thread);
    return status.catches(SIGTTIN) || (status.blocks(SIGTTIN) && !status.blocks(SIGSEGV));
  });
}

bool holds_any(int pid, const std::vector<Socket>& listeners) {
  if (listeners.empty()) return false;
  const auto held = sockets_of({pid});
  return held && std::ranges::any_of(listeners, [&](const Socket& one) { return held->contains(one.inode); });
}

}  // namespace

bool Instance::is_idle() { return std::ranges::none_of(pids(), is_busy); }

std::vector<Socket> Instance::listeners() {
  if (!sockets()) return {};
  auto found = sockets()->listeners();
  const auto inodes = sockets_of(pids());
  // Where descriptors are hidden, as for a program with capabilities, go by its port, which was free before.
  std::erase_if(found, [&](const Socket& socket) {
    return inodes ? !inodes->contains(socket.inode) : socket.local.port != port_;
  });
  return found;
}

std::string Instance::run_hook(const std::vector<std::string>& command, Environment& environment,
                               Instant deadline) {
  return environment.run(command, deadline).failure_with_output();
}

std::vector<Process> list_processes(Instance& instance, Signal signal) {
  constexpr std::size_t most = 32;
  std::vector<Process> found;
  const std::vector<int> pids = instance.pids();
  const auto listeners = pids.size() > 1 ? instance.listeners() : std::vector<Socket>();
  for (const int pid : pids) {
    const ProcessStatus status = status_of(pid);
    if (status.state == 'Z') continue;
    const std::string command = command_of(pid);
    const Runtime runtime = runtime_of(pid, command);
    found.push_back({.pid = status.inner_pid,
                     .command = command,
                     .runtime = runtime,
                     .handles_signal = handles(status, static_cast<int>(signal)),
                     .stopped = status.state == 'T',
                     .shares_listener = holds_any(pid, listeners),
                     .calls_notify = runtime == Runtime::go && calls_notify(pid)});
    if (found.size() == most) break;
  }
  return found;
}

}  // namespace stopdrill

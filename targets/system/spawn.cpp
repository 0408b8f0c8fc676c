#include "system/spawn.hpp"

#include <spawn.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "os/fd.hpp"
#include "system/signals.hpp"

namespace stopdrill::target {

pid_t spawn_server(std::string strategy, int listener) {
  std::string program = std::filesystem::read_symlink("/proc/self/exe");
  const Fd inheritable = checked(dup(listener), "share the listener");
  std::string option = "--listen-fd=" + std::to_string(inheritable.get());
  const std::array<char*, 4> arguments{program.data(), strategy.data(), option.data(), nullptr};

  sigset_t blocked;
  sigemptyset(&blocked);
  for (const Signal signal : stop_signals) sigaddset(&blocked, static_cast<int>(signal));
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + program);
  return child;
}

}  // namespace stopdrill::target

#include "target/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <map>
#include <sstream>

#include "os/port.hpp"
#include "os/process_limit.hpp"
#include "os/processes.hpp"
#include "target/keeper.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {
namespace fs = std::filesystem;

const fs::path& own_folder() {
  static const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  return folder;
}

std::map<std::string, std::string> environment_for(const Program& program) {
  std::map<std::string, std::string> values{{"PATH", "/usr/local/bin:/usr/bin:/bin"}};
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    if (equals != std::string_view::npos)
      values[std::string(text.substr(0, equals))] = text.substr(equals + 1);
  }
  for (const auto& [name, value] : program.env) values[name] = value;
  // Last, so that a script finds stopdrill-target and nothing else changes.
  values["PATH"] += ":" + own_folder().string();
  if (!program.cwd.empty()) values["PWD"] = program.cwd;
  return values;
}

Fd command_file(const Program& program) {
  if (std::error_code error; !program.cwd.empty() && !fs::is_directory(program.cwd, error))
    throw cannot_run("the working folder " + program.cwd + " does not exist");
  auto environment = environment_for(program);
  const std::string& name = program.command.at(0);
  const std::string path = find_program(name, environment["PATH"], program.cwd);
  if (path.empty())
    throw cannot_run("cannot find the program '" + name + "'" +
                     (name.find(' ') != std::string::npos
                          ? ": no shell splits it, so give each argument as a word"
                      : name.find('/') == std::string::npos ? " on PATH"
                                                            : ""));

  std::string text;
  // A word ends at its first NUL, as it would for exec.
  const auto add = [&](std::string_view word) { text.append(word.substr(0, word.find('\0'))) += '\0'; };
  add(program.cwd);
  add(std::to_string(program.command.size() - 1));
  add(path);
  std::for_each(program.command.begin() + 1, program.command.end(), add);
  for (const auto& [key, value] : environment) add(std::string(key).append("=").append(value));
  Fd file = checked(::memfd_create("command", MFD_CLOEXEC), "start " + name);
  if (::write(file.get(), text.data(), text.size()) != std::ssize(text)) fail_to("start " + name);
  return file;
}

}  // namespace

std::string find_program(const std::string& name, const std::string& search_path, const std::string& cwd) {
  std::error_code error;
  const auto from_cwd = [&](const fs::path& path) { return fs::absolute(cwd / path, error); };
  if (name.find('/') != std::string::npos) return fs::exists(from_cwd(name), error) ? from_cwd(name) : "";
  std::istringstream folders(name == "stopdrill-target" ? own_folder().string() + ":" + search_path
                                                        : search_path);
  for (std::string folder; std::getline(folders, folder, ':');)
    if (auto path = from_cwd(fs::path(folder) / name);
        fs::is_regular_file(path, error) && ::access(path.c_str(), X_OK) == 0)
      return path;
  return "";
}

std::vector<Socket> held_by(const std::vector<int>& pids, std::vector<Socket> listeners, int port) {
  const auto inodes = sockets_of(pids);
  std::erase_if(listeners, [&](const Socket& socket) {
    return inodes ? !inodes->contains(socket.inode) : socket.local.port != port;
  });
  return listeners;
}

Address local_address(const Address& listener) {
  if (!listener.is_wildcard()) return listener;
  static const bool has_ipv6 = read_start("/proc/net/if_inet6").find(" lo\n") != std::string::npos;
  if (listener.family == AF_INET6 && has_ipv6) return {AF_INET6, "::1", listener.port};
  return {.port = listener.port};
}

Child::Child(Loop& loop, const Guardian& guardian, const Program& program, Log::Reader reader) : Instance(program, std::move(reader)), cwd_(program.cwd) {
  const std::string what = "start " + program.command.at(0);
  // With no socket table to look in, only this keeps us from testing a stranger on that port.
  if (const Address address{.port = port_};
      port_ && !Sockets::give_evidence() && accepts_connections(address))
    throw cannot_run("another process already listens on " + address.text() +
                     ": stop it, or choose another --port");
  {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_to(what);
    output_ = Fd(ends[0]);
    const Fd their_output(ends[1]);
    ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
    if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to(what);
    line_ = Fd(ends[0]);
    const Fd their_line(ends[1]);
    guardian.start_keeper(command_file(program).get(), their_output.get(), their_line.get());
  }

  // If the guardian cannot fork a keeper, the line closes with no note.
  KeeperNote note{.value = EAGAIN};
  ::recv(line_.get(), &note, sizeof note, 0);
  if (note.kind != KeeperNote::started) {
    if (note.value == EAGAIN) throw OutOfProcesses(what);
    errno = note.value;
    fail_to(what + (note.value == ENOENT
                        ? " (the interpreter on its #! line is missing, or that line ends in CR)"
                        : ""));
  }
  pid_ = note.value;
  keeper_ = note.keeper;
  keeper_adopts_orphans_ = note.subreaper;
  line_watch_.emplace(loop, line_.get(), Watch::readable, [this](auto) { read_note(); });
  output_watch_.emplace(loop, output_.get(), Watch::readable, [this](auto) { read_output(); });
}

Child::~Child() {
  ::shutdown(line_.get(), SHUT_WR);
  // Its ports and files are free only once the keeper has finished.
  pollfd line{line_.get(), POLLIN, 0};
  KeeperNote note;
  while (!gone_ && note.kind != KeeperNote::finished)
    if (::poll(&line, 1, -1) <= 0 || ::recv(line_.get(), &note, sizeof note, 0) <= 0) break;
}

void Child::read_note() {
  KeeperNote note;
  const ssize_t size = ::recv(line_.get(), &note, sizeof note, MSG_DONTWAIT);
  if (size < 0) return;
  read_log();
  if (size == 0) {
    // The keeper did not finish, and the child dies with its keeper. That is not the child's fault.
    line_watch_.reset();
    throw cannot_run(
        "something killed drill-keeper, the process with which stopdrill watches a program. Look for a "
        "shortage of memory, or a script that kills its parent",
        log_.tail());
  }
  if (note.kind == KeeperNote::finished) {
    gone_ = note.at;
    line_watch_.reset();
    log_.end();
  } else if (WIFEXITED(note.value)) {
    ending_ = {note.at, {.code = WEXITSTATUS(note.value)}};
  } else {
    ending_ = {note.at, {.signal = Signal{WTERMSIG(note.value)}}};
  }
}

std::size_t Child::read_output() {
  // A small piece at a time: a flood of short lines must not keep the loop from the traffic.
  std::array<char, 4096> buffer;
  const ssize_t size = ::read(output_.get(), buffer.data(), buffer.size());
  if (size == 0) output_watch_.reset();
  if (size <= 0) return 0;
  log_.add({buffer.data(), static_cast<std::size_t>(size)});
  return static_cast<std::size_t>(size);
}

void Child::read_log() {
  // Only what is there now, since the writer may never stop.
  int waiting = 0;
  ::ioctl(output_.get(), FIONREAD, &waiting);
  for (std::size_t taken = 0, size = 1; size > 0 && std::cmp_less(taken, waiting); taken += size)
    size = read_output();
}

void Child::signal(Signal signal, Reach reach) {
  if (reach == Reach::tree)
    for (const int pid : pids()) send(pid, signal);
  else if (!ending_)
    send(pid_, signal);
}

void Child::send(int pid, Signal signal) {
  if (::kill(pid, static_cast<int>(signal)) == 0 || errno == ESRCH || status_of(pid).state == 'Z') return;
  throw cannot_run("stopdrill is not allowed to send SIG" + name_of(signal) + " to `" + command_of(pid) +
                       "`. If that runs as another user, run stopdrill as that user",
                   log_.tail());
}

std::vector<int> Child::pids() {
  if (gone_) return {};
  auto found = descendants_of(keeper_);
  if (!keeper_adopts_orphans_)
    for (const int pid : members_of_session(pid_))
      if (!std::ranges::count(found, pid)) found.push_back(pid);
  std::stable_partition(found.begin(), found.end(), [&](int pid) { return pid == pid_; });
  return found;
}

Sockets* Child::sockets() {
  if (!sockets_ && Sockets::give_evidence()) sockets_ = Sockets::of();
  return sockets_.get();
}

std::vector<Socket> Child::listeners() {
  if (!sockets()) return {};
  auto all = sockets()->listeners();
  return held_by(pids(), std::move(all), port_);
}

bool Child::accepts(const Address& listener) { return accepts_connections(reach(listener)); }

Address Child::reach(const Address& listener) {
  if (!listener.is_unix()) return local_address(listener);
  if (listener.host.starts_with('@')) return listener;
  return Address::unix_path(fs::absolute(fs::path(cwd_) / listener.host).lexically_normal());
}

}  // namespace stopdrill

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <sstream>

#include "os/process_limit.hpp"
#include "os/processes.hpp"
#include "target/guardian.hpp"
#include "target/instance.hpp"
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

class Child : public Instance {
 public:
  explicit Child(const Setup& setup) : Instance(setup), cwd_(setup.program.cwd) {
    const std::string what = "start " + setup.program.command.at(0);
    // With no socket table to look in, only this keeps us from testing another program on that port.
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
      channel_ = Fd(ends[0]);
      const Fd their_channel(ends[1]);
      setup.guardian.start_keeper(command_file(setup.program).get(), their_output.get(), their_channel.get());
    }

    // If the guardian cannot fork a keeper, the socket closes with no message.
    KeeperMessage message{.value = EAGAIN};
    ::recv(channel_.get(), &message, sizeof message, 0);
    if (message.kind != KeeperMessage::started) {
      if (message.value == EAGAIN) throw OutOfProcesses(what);
      errno = message.value;
      fail_to(what + (message.value == ENOENT
                          ? " (the interpreter on its #! line is missing, or that line ends in CR)"
                          : ""));
    }
    pid_ = message.value;
    keeper_ = message.keeper;
    keeper_adopts_orphans_ = message.subreaper;
    channel_watch_.emplace(setup.loop, channel_.get(), Watch::readable, [this](auto) { read_message(); });
    output_watch_.emplace(setup.loop, output_.get(), Watch::readable, [this](auto) { read_output(); });
  }

  ~Child() override {
    ::shutdown(channel_.get(), SHUT_WR);
    // Its ports and files are free only once the keeper has finished.
    pollfd channel{channel_.get(), POLLIN, 0};
    KeeperMessage message;
    while (!gone_ && message.kind != KeeperMessage::finished)
      if (::poll(&channel, 1, -1) <= 0 || ::recv(channel_.get(), &message, sizeof message, 0) <= 0) break;
  }

  void signal(Signal signal, Reach reach) override {
    if (reach == Reach::tree)
      for (const int pid : pids()) send(pid, signal);
    else if (!ending_)
      send(pid_, signal);
  }

  std::vector<int> pids() override {
    if (gone_) return {};
    auto found = descendants_of(keeper_);
    if (!keeper_adopts_orphans_)
      for (const int pid : members_of_session(pid_))
        if (!std::ranges::count(found, pid)) found.push_back(pid);
    std::stable_partition(found.begin(), found.end(), [&](int pid) { return pid == pid_; });
    return found;
  }

  Sockets* sockets() override {
    if (!sockets_ && Sockets::give_evidence()) sockets_ = Sockets::of();
    return sockets_.get();
  }

  Address reach(const Address& listener) override {
    if (!listener.is_unix()) return local_address(listener);
    if (listener.host.starts_with('@')) return listener;
    return Address::unix_path(fs::absolute(fs::path(cwd_) / listener.host).lexically_normal());
  }

  void read_log() override {
    // Only what is there now, since the writer may never stop.
    int waiting = 0;
    ::ioctl(output_.get(), FIONREAD, &waiting);
    for (std::size_t taken = 0, size = 1; size > 0 && std::cmp_less(taken, waiting); taken += size)
      size = read_output();
  }

 private:
  void read_message() {
    KeeperMessage message;
    const ssize_t size = ::recv(channel_.get(), &message, sizeof message, MSG_DONTWAIT);
    if (size < 0) return;
    read_log();
    if (size == 0) {
      // The keeper did not finish, and the child dies with its keeper. That is not the child's fault.
      channel_watch_.reset();
      throw cannot_run(
          "something killed drill-keeper, the process with which stopdrill watches a program. Look for a "
          "shortage of memory, or a script that kills its parent",
          log_.tail());
    }
    if (message.kind == KeeperMessage::finished) {
      gone_ = message.at;
      channel_watch_.reset();
      log_.end();
    } else if (WIFEXITED(message.value)) {
      ending_ = {message.at, {.code = WEXITSTATUS(message.value)}};
    } else {
      ending_ = {message.at, {.signal = Signal{WTERMSIG(message.value)}}};
    }
  }

  std::size_t read_output() {
    // A small piece at a time: a flood of short lines must not keep the loop from the traffic.
    std::array<char, 4096> buffer;
    const ssize_t size = ::read(output_.get(), buffer.data(), buffer.size());
    if (size == 0) output_watch_.reset();
    if (size <= 0) return 0;
    log_.add({buffer.data(), static_cast<std::size_t>(size)});
    return static_cast<std::size_t>(size);
  }

  void send(int pid, Signal signal) {
    if (::kill(pid, static_cast<int>(signal)) == 0 || errno == ESRCH || status_of(pid).state == 'Z') return;
    throw cannot_run("stopdrill is not allowed to send SIG" + name_of(signal) + " to `" + command_of(pid) +
                         "`. If that runs as another user, run stopdrill as that user",
                     log_.tail());
  }

  std::string cwd_;
  int pid_ = 0;
  int keeper_ = 0;
  bool keeper_adopts_orphans_ = true;
  Fd channel_;  ///< The socket to its keeper.
  Fd output_;
  std::optional<Watch> channel_watch_;
  std::optional<Watch> output_watch_;
  std::unique_ptr<Sockets> sockets_;
};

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

std::unique_ptr<Instance> start_child(const Instance::Setup& setup) { return std::make_unique<Child>(setup); }

}  // namespace stopdrill

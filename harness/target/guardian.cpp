#include "target/guardian.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>
#include <set>
#include <thread>

#include "os/folder.hpp"
#include "os/process_limit.hpp"
#include "os/processes.hpp"
#include "target/engine.hpp"

namespace stopdrill {
namespace {

// A message is one of these letters, and then an item: its CleanupKind and its name.
constexpr char remember = '+';
constexpr char forget = '-';
constexpr char keeper = '!';

using Descriptors = std::array<int, 3>;

/// One datagram, with room for a keeper's descriptors.
struct Packet {
  explicit Packet(std::string& text) : part{text.data(), text.size()} {}
  iovec part;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> control{};
  msghdr header{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

bool send_message(const Fd& socket, const std::string& text) {
  return ::send(socket.get(), text.data(), text.size(), MSG_NOSIGNAL) >= 0;
}

/// Leaves the harness's session, name and descriptors, so that a signal meant for it does not reach us.
void detach_from_harness(int socket) {
  ::setsid();
  ::prctl(PR_SET_NAME, "drill-guardian");
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  ::signal(SIGCHLD, SIG_DFL);
  ::dup2(socket, 3);
  ::closefrom(4);
  const int null = ::open("/dev/null", O_RDWR);
  for (int standard = 0; standard < 3; ++standard) ::dup2(null, standard);
  if (null > 3) ::close(null);
}

/// Removes the containers that the harness did not. `creating` are those that the engine may still be making.
void remove_containers(std::set<std::string> left, const std::set<std::string>& creating) noexcept try {
  left.insert(creating.begin(), creating.end());
  const Instant began = Clock::now();
  const auto try_to_remove = [&](const std::string& name) {
    const Engine::Removal removal = Engine::current().remove(name);
    // A removal fails while another is under way, or while a mount is still busy.
    if (removal == Engine::Removal::failed) return Clock::now() - began > 5s;
    // The engine finishes a creation whose caller has gone, so a name unknown now may yet appear.
    return removal == Engine::Removal::done || !creating.contains(name) || Clock::now() - began > 30s;
  };
  for (;;) {
    std::erase_if(left, try_to_remove);
    if (left.empty()) return;
    std::this_thread::sleep_for(100ms);
  }
} catch (const std::exception&) {
  return;  // The harness has ended, so there is nowhere to report it.
}

[[noreturn]] void run_guardian(int inherited) {
  detach_from_harness(inherited);
  const int socket = 3;
  std::set<std::string> to_remove;
  for (;;) {
    std::string text(8192, '\0');
    Packet packet(text);
    const ssize_t size = ::recvmsg(socket, &packet.header, MSG_CMSG_CLOEXEC);
    if (size <= 0) break;
    text.resize(static_cast<std::size_t>(size));
    if (text[0] == remember) to_remove.insert(text.substr(1));
    if (text[0] == forget) to_remove.erase(text.substr(1));
    // Before the fork, since a keeper counts against the process limit until it is reaped.
    while (::waitpid(-1, nullptr, WNOHANG) > 0) {
    }
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&packet.header)) {
      Descriptors fds{};
      std::memcpy(fds.data(), CMSG_DATA(rights), sizeof fds);
      if (::fork() == 0) {
        ::close(socket);
        run_keeper(fds[0], fds[1], fds[2]);
      }
      for (const int fd : fds) ::close(fd);
    }
  }

  kill_descendants();
  std::map<CleanupKind, std::set<std::string>> names;
  for (const std::string& item : to_remove) names[CleanupKind{item[0]}].insert(item.substr(1));
  remove_containers(names[CleanupKind::container], names[CleanupKind::container_being_created]);
  for (const std::string& folder : names[CleanupKind::folder]) remove_folder(folder);
  ::_exit(0);
}

}  // namespace

Guardian::Guardian() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail_to("start the guardian");
  socket_ = Fd(ends[0]);
  const Fd theirs(ends[1]);
  pid_ = ::fork();
  if (pid_ < 0 && errno == EAGAIN) throw OutOfProcesses("start the guardian");
  if (pid_ < 0) fail_to("start the guardian");
  if (pid_ == 0) run_guardian(theirs.get());
}

Guardian::~Guardian() {
  socket_ = Fd();
  if (pid_ != 0) ::waitpid(pid_, nullptr, 0);
}

void Guardian::finish(Loop& loop, const std::function<bool()>& give_up) {
  ::shutdown(socket_.get(), SHUT_WR);
  bool ended = false;
  Watch closed(loop, socket_.get(), Watch::readable, [&](auto) {
    ended = true;
    closed.want(Watch::none);
  });
  loop.until([&] { return ended || give_up(); });
  if (!ended) pid_ = 0;
}

void Guardian::start_keeper(int command, int output, int channel) const {
  std::string text(1, keeper);
  Packet packet(text);
  cmsghdr* rights = CMSG_FIRSTHDR(&packet.header);
  rights->cmsg_len = CMSG_LEN(sizeof(Descriptors));
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  const Descriptors fds{command, output, channel};
  std::memcpy(CMSG_DATA(rights), fds.data(), sizeof fds);
  if (::sendmsg(socket_.get(), &packet.header, MSG_NOSIGNAL) < 0) fail_to("reach the guardian process");
}

Guardian::Entry::Entry(const Guardian& guardian, CleanupKind kind, const std::string& name)
    : guardian_(guardian), message_(std::string{remember, static_cast<char>(kind)} + name) {
  if (!send_message(guardian_.socket_, message_)) fail_to("reach the guardian process");
}

Guardian::Entry::~Entry() {
  message_[0] = forget;
  if (!left_) send_message(guardian_.socket_, message_);
}

TempFolder::~TempFolder() {
  if (entry_) remove_folder(path_);
}

const std::string& TempFolder::path() {
  if (entry_) return path_;
  // The path is put into the user's shell commands, where it must stay one plain word.
  const char* chosen = std::getenv("TMPDIR");
  const bool plain = chosen && *chosen && !std::strpbrk(chosen, " \t\n'\"\\$`;&|<>()*?[]#:");
  const auto parent = std::filesystem::absolute(plain ? chosen : "/tmp");
  path_ = parent / ("stopdrill-" + random_name());
  entry_.emplace(guardian_, CleanupKind::folder, path_);
  if (::mkdir(path_.c_str(), 0700) != 0)
    fail_to("make a temporary folder in " + parent.string() + " (TMPDIR)");
  return path_;
}

}  // namespace stopdrill

#include "e2e/job.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <utility>

#include "os/processes.hpp"

namespace stopdrill::test {
namespace {

std::set<int> running;

Fd memory_file() {
  Fd file = checked(::memfd_create("output", MFD_CLOEXEC), "make a file");
  ::fcntl(file.get(), F_SETFL, O_APPEND);
  return file;
}

std::string contents_of(const Fd& file) { return read_start("/proc/self/fd/" + std::to_string(file.get())); }

}  // namespace

void await(const std::string& what, const std::function<bool()>& done) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("waited in vain for " + what);
    std::this_thread::sleep_for(5ms);
  }
}

std::string Ended::words() const {
  std::istringstream text(out + "\n" + err);
  std::string joined;
  for (std::string word; text >> word;) joined += word + " ";
  return joined;
}

Job::Job(const std::string& command, const std::function<void()>& prepare)
    : out_(memory_file()), err_(memory_file()) {
  // Whatever a job leaves behind becomes our child, so it is never confused with another test's.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_ = ::fork();
  if (pid_ < 0) fail_to("fork");
  if (pid_ == 0) {
    ::setsid();
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    ::dup2(out_.get(), STDOUT_FILENO);
    ::dup2(err_.get(), STDERR_FILENO);
    // Under nohup, or in a script's background, these arrive ignored.
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE}) ::signal(number, SIG_DFL);
    if (prepare) prepare();
    ::execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    ::_exit(127);
  }
  running.insert(pid_);
}

Job::~Job() {
  if (running.erase(pid_) == 0) return;
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

Ended Job::wait() {
  int status = 0;
  rusage usage{};
  ::wait4(pid_, &status, 0, &usage);
  running.erase(pid_);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contents_of(out_),
          contents_of(err_), usage.ru_maxrss / 1024};
}

std::string Job::strays() {
  std::string commands;
  for (const int pid : children_of(::getpid()))
    if (!running.contains(pid) && ::waitpid(pid, nullptr, WNOHANG) == 0)
      commands += std::to_string(pid) + " " + command_of(pid) + "\n";
  return commands;
}

}  // namespace stopdrill::test

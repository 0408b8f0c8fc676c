#pragma once

#include <functional>
#include <string>

#include "os/fd.hpp"

namespace stopdrill::test {

/// Waits for a condition, and fails the test if it has not held within a minute.
void await(const std::string& what, const std::function<bool()>& done);

/// How a command ended.
struct Ended {
  int code = 0;  ///< 128 + n for death by signal n.
  std::string out;
  std::string err;
  long peak_megabytes = 0;

  /// Both streams, with each run of white space as one space, since reports wrap their lines.
  std::string words() const;
  bool says(const std::string& text) const { return words().find(text) != std::string::npos; }
};

/// A shell command in a process group of its own, which is killed if it has not been waited for.
class Job {
 public:
  /// `prepare` runs in the child, just before the shell.
  explicit Job(const std::string& command, const std::function<void()>& prepare = {});
  Job(const Job&) = delete;
  ~Job();

  int pid() const { return pid_; }
  Ended wait();

  /// The processes that came to us as orphans of ended jobs and still run, by their commands.
  static std::string strays();

 private:
  Fd out_;
  Fd err_;
  int pid_ = 0;
};

}  // namespace stopdrill::test

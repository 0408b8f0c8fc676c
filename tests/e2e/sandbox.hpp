#pragma once

#include <memory>
#include <vector>

#include "e2e/job.hpp"
#include "support/catch.hpp"
#include "support/needs.hpp"

namespace stopdrill::test {

enum ExitCode { pass, fail, bad_input, inconclusive, cannot_run };

/// One `stopdrill run`, and what must come of it.
struct Row {
  std::string arguments;  ///< As typed in a shell.
  ExitCode code = pass;
  std::string findings;            ///< All of the first scenario's, as `findings` in report.jq gives them.
  std::vector<std::string> says;   ///< Parts of the output.
  std::vector<std::string> holds;  ///< jq conditions on the JSON report; report.jq has the shorthands.
};

/// A folder to run commands in. It holds the files of servers/, and tmp/ is their TMPDIR.
/// The built programs are on the PATH, and $SOURCE and $BUILD name the two trees.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  ~Sandbox();

  std::string read(const std::string& name) const;
  void write(const std::string& name, const std::string& text) const;

  std::unique_ptr<Job> start(const std::string& command) const;
  /// Also checks that the command left nothing behind, and that no sanitizer spoke.
  Ended shell(const std::string& command) const;
  /// The standard output of a command that must succeed.
  std::string output_of(const std::string& command) const;

  Ended check(const Row& row) const;
  void check_all(const std::vector<Row>& rows) const;
  void check_report(const std::string& condition, const std::string& file = "run.json") const;
  void check_nothing_left() const;

  /// Builds the example images, unless they are newer than the program in them.
  void build_images() const;

  std::string folder;
  std::string launcher;           ///< What `check` puts before `stopdrill`, such as `env A=1`.
  std::function<void()> prepare;  ///< Runs in the process of each command.
};

}  // namespace stopdrill::test

// Trouble of the harness's own may slow a run or stop it, but never changes a finding.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "e2e/sandbox.hpp"
#include "os/processes.hpp"

namespace stopdrill::test {
namespace {

/// Runs stopdrill under a process limit of either kind, which nothing else counts against.
struct Limited : Sandbox {
  ~Limited() {
    if (!cgroup.empty()) ::rmdir(cgroup.c_str());
  }

  void limit_to(int processes) {
    if (by_cgroup) {
      cgroup = cgroup_folders("pids").back() + "/" + std::filesystem::path(folder).filename().string();
      std::filesystem::create_directory(cgroup);
      REQUIRE((std::ofstream(cgroup + "/pids.max") << processes << std::endl).good());
      launcher = fmt::format(R"(sh -c 'echo $$ >{}/cgroup.procs && exec "$@"' sh)", cgroup);
      return;
    }
    const int user = 200'000 + ::getpid();
    // The build folder may be under /root.
    output_of(fmt::format(R"(cp "$BUILD/stopdrill" "$BUILD/stopdrill-target" . && chown -R {} .)", user));
    launcher =
        fmt::format("setpriv --reuid {0} --regid {0} --clear-groups prlimit --nproc={1} env PATH=$PWD:$PATH",
                    user, processes);
  }
  std::string advice(int processes) const {
    return fmt::format("The limit is {} processes and threads: raise {}", processes,
                       by_cgroup ? cgroup + "/pids.max" : "ulimit -u");
  }

  bool by_cgroup = false;
  std::string cgroup;
};

constexpr const char* is_root = "can:test $(id -u) = 0";
constexpr const char* makes_cgroups =
    "can:test -w /sys/fs/cgroup/pids || { test -w /sys/fs/cgroup && grep -w pids "
    "/sys/fs/cgroup/cgroup.subtree_control; }";

/// It starts `count` threads when it is told to stop, and drops its requests if it cannot.
std::string needs_threads(int count) {
  return fmt::format(" --drill handler --path /slow -- /usr/bin/python3 threads.py {}", count);
}

}  // namespace

TEST_CASE_METHOD(Limited, "many scenarios get their findings under a limit of 128 processes") {
  NEEDS("jq", "node", "setpriv", is_root, makes_cgroups);
  by_cgroup = GENERATE(false, true);
  limit_to(128);
  for (int copy = 0; copy < 6; ++copy) {
    write(fmt::format("good-{}.yaml", copy), "{command: node server.js, path: /slow}");
    write(fmt::format("bad-{}.yaml", copy), "{command: node server.js on-signal=die, path: /slow}");
  }
  const Ended ended =
      shell("exec " + launcher + " stopdrill run --jobs 50 --json run.json bad-*.yaml good-*.yaml");
  INFO(ended.out << ended.err);
  CHECK(ended.code == fail);
  check_report(
      R"(every(.scenarios[:6][]; findings == "dropped") and every(.scenarios[6:][]; .verdict == "pass"))");
}

TEST_CASE_METHOD(Limited, "instances that reach the process limit together are run again in turn") {
  NEEDS("jq", "python:threading", "setpriv", is_root, makes_cgroups);
  by_cgroup = GENERATE(false, true);
  limit_to(280);
  check({"--repeat 3" + needs_threads(180)});
}

TEST_CASE_METHOD(Limited, "a target that cannot run under the process limit exits 4 with the cause") {
  NEEDS("jq", "python:threading", "setpriv", is_root, makes_cgroups);
  by_cgroup = GENERATE(false, true);
  limit_to(128);
  check({needs_threads(180), cannot_run, "", {"cannot run even one instance", advice(128)}});
}

#ifndef __SANITIZE_ADDRESS__  // The leak check at exit needs a thread.
TEST_CASE_METHOD(Limited,
                 "whichever process or thread of its own is refused, the harness exits 4 with a report") {
  NEEDS("jq", "setpriv", is_root, makes_cgroups);
  by_cgroup = GENERATE(false, true);
  for (int processes = 1; processes <= 6; ++processes) {
    limit_to(processes);
    check({"-- stopdrill-target drain", cannot_run, "", {advice(processes)}});
  }
}
#endif

TEST_CASE_METHOD(Sandbox, "a full output pipe stalls no drill") {
  NEEDS("jq");
  const std::string pipe = folder + "/pipe";
  REQUIRE(::mkfifo(pipe.c_str(), 0600) == 0);
  const Fd both_ends = checked(::open(pipe.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC), "open a pipe");
  while (::write(both_ends.get(), "\n", 1) == 1) {
  }
  // The first has a notice to print before it starts, and each has a line when it ends.
  const std::string rest = "drill: handler, path: '/slow?ms=300', command: stopdrill-target drain}";
  write("1.yaml", "{request: POST, " + rest);
  write("2.yaml", "{after: touch ended, " + rest);
  const auto harness = start("exec stopdrill run --jobs 1 --json run.json 1.yaml 2.yaml >pipe");
  await("a drill of the second scenario", [&] { return std::filesystem::exists(folder + "/ended"); });

  std::string output;
  await("the last line", [&] {
    for (char byte = 0; ::read(both_ends.get(), &byte, 1) == 1;) output += byte;
    return output.find("2 passed") != std::string::npos;
  });
  CHECK(output.find("may change state") != std::string::npos);
  CHECK(harness->wait().code == pass);
}

TEST_CASE_METHOD(Sandbox, "a keeper that is killed is not a crash of the target") {
  NEEDS("jq");
  write("target.sh",
        R"(trap 'kill -9 $PPID' TERM; stopdrill-target drain & while wait; [ $? != 0 ]; do :; done)");
  check({"--drill quiet -- sh target.sh", cannot_run, "", {"something killed drill-keeper"}});
}

TEST_CASE_METHOD(Sandbox, "a signal that we may not send is not taken for one that was ignored") {
  NEEDS("jq", "setpriv", is_root);
  // Without CAP_KILL even root may not signal another user. The target ends by itself, since nothing can end
  // it.
  output_of(R"(cp "$BUILD/stopdrill-target" .)");
  const auto harness = start(
      "exec setpriv --bounding-set -kill stopdrill run --jobs 1 --drill quiet -- setpriv --reuid 65534 sh -c "
      "'./stopdrill-target drain & until [ -e done ]; do sleep 0.1; done; kill -9 $!'");
  const Ended ended = harness->wait();
  write("done", "");
  await("the target to end", [] { return Job::strays().empty(); });
  INFO(ended.out << ended.err);
  CHECK(ended.code == cannot_run);
  CHECK(ended.says("not allowed to send SIGTERM"));
}

TEST_CASE_METHOD(Sandbox, "under gVisor, whose sockets give no evidence, the verdicts hold") {
  NEEDS("jq", "can:runsc --network=none do true");
  const auto run = [&](const std::string& arguments) {
    const Ended ended = start("exec runsc --network=none do stopdrill run --json - " + arguments)->wait();
    write("run.json", ended.out);
    UNSCOPED_INFO(ended.err);
    return ended.code;
  };
  CHECK(run("--drill handler --path '/slow?ms=700' -- stopdrill-target drain") == pass);
  check_report(R"(drill("handler").witnessed == false)");
  CHECK(run("--drill handler --path '/slow?ms=700' -- stopdrill-target abrupt") == fail);
  check_report(R"(findings == "dropped")");
  CHECK(run("--drill quiet -- sh -c 'sleep 600 & exec stopdrill-target drain'") == fail);
  check_report(R"(findings == "orphans")");
}

}  // namespace stopdrill::test

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/netlink.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "e2e/sandbox.hpp"
#include "os/port.hpp"

namespace stopdrill::test {
namespace {

const std::string slow = " --path '/slow?ms=300' ";
const std::string drain = slow + "-- stopdrill-target drain";
const std::string abrupt = slow + "-- stopdrill-target abrupt";
const std::string server = " --path /slow -- node server.js ";

/// Makes this process and its descendants see a kernel that was built without sock_diag.
void withhold_sock_diag() {
  std::array<sock_filter, 8> rules{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 5),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[0])),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_NETLINK, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NETLINK_SOCK_DIAG, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPROTONOSUPPORT),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{rules.size(), rules.data()};
  ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
  if (::socket(AF_NETLINK, SOCK_DGRAM, NETLINK_SOCK_DIAG) >= 0) ::_exit(125);
}

/// What a careless parent passes on.
void spoil_the_process() {
  for (const int number : {SIGINT, SIGQUIT, SIGUSR1, SIGPIPE}) ::signal(number, SIG_IGN);
  ::dup2(::open("/dev/null", O_RDONLY), 77);
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = 300;
  ::setrlimit(RLIMIT_NOFILE, &descriptors);
}

}  // namespace

TEST_CASE_METHOD(Sandbox, "the port of a target that ignores PORT is found") {
  NEEDS("jq", "node");
  const Port fixed;
  const std::string number = std::to_string(fixed.number());
  const std::string tested = "every(scenario.drills[]; .listener == \"127.0.0.1:" + number + "\")";
  check_all({
      {server + "port=0"},
      {server + "port=" + number, pass, "", {}, {tested}},
      {"--port " + number + drain, pass, "", {}, {tested}},
      {server + "port={port} admin={port2}"},
      // The orphan of one drill must have let go of the port before the next begins.
      {"--port " + number + " -- sh -c 'node server.js; true'",
       fail,
       "orphans",
       {},
       {R"(scenario.error == "")"}},
  });
}

TEST_CASE_METHOD(Sandbox, "a server without SO_REUSEADDR gets its fixed port again in each drill") {
  NEEDS("jq", "python:socketserver");
  write("plain.py", R"(import http.server, os, socketserver
address = "127.0.0.1", int(os.environ["PORT"])
socketserver.TCPServer(address, http.server.SimpleHTTPRequestHandler).serve_forever())");
  const Port fixed;
  const Row row{"--port " + std::to_string(fixed.number()) + " -- /usr/bin/python3 plain.py", fail,
                "dropped"};
  check(row);
  prepare = withhold_sock_diag;
  check(row);
}

TEST_CASE_METHOD(Sandbox, "an IPv6 or dual-stack listener is found") {
  NEEDS("jq", "node", "can:grep -q ' lo$' /proc/net/if_inet6");
  check_all({
      {server + "host=::1 port=0", pass, "", {"[::1]:"}},
      {server + "host=:: port=0"},
      {server + "host=:: on-signal=die", fail, "dropped"},
  });
}

TEST_CASE_METHOD(Sandbox, "with several listeners and none of them ours, it asks") {
  NEEDS("jq", "node");
  check({server + "port=0 admin=0", cannot_run, "", {"listens on 127.0.0.1:", "--port"}});
}

TEST_CASE_METHOD(Sandbox, "an open port is not readiness") {
  NEEDS("jq", "node");
  check_all({
      {server + "warm-up=10", pass, "", {}, {R"(every(drill("quiet").requests[]; .status == 200))"}},
      {"--ready /healthz" + drain},
      {"--start-timeout 2s" + server + "warm-up=1e9", cannot_run, "", {"not ready within 2 s", "503"}},
      {"--start-timeout 1s --ready /mistyped" + drain, cannot_run, "", {"GET /mistyped", "404"}},
  });
}

TEST_CASE_METHOD(Sandbox, "a target that cannot start beside itself is run alone") {
  NEEDS("jq", "node");
  check({server + "lock=server.lock", pass, "", {}, {R"(drills == "handler keepalive quiet")"}});
}

TEST_CASE_METHOD(Sandbox, "each instance gets its folder, variables and placeholders") {
  NEEDS("jq");
  output_of("mkdir home");
  check(
      {"--cwd home --env 'DATA={tmp}/data' --env 'ALSO={port}' --before 'echo $PWD >>{tmp}/data'" + slow +
           R"(-- sh -c 'cat $DATA; [ $ALSO = $PORT ] && echo "{json: 1} $PWD"; exec stopdrill-target drain')",
       pass,
       "",
       {},
       {R"(every(scenario.drills[]; (.log[0].text | endswith("/home")) and .log[1].text == "{json: 1} " + .log[0].text))"}});
}

TEST_CASE_METHOD(Sandbox, "the target inherits no disposition, mask, descriptor or raised limit") {
  NEEDS("jq");
  prepare = spoil_the_process;
  launcher = "env --block-signal=USR2,TERM --ignore-signal=CHLD";
  write("inspect.sh", "echo $(ls /proc/self/fd) limit $(ulimit -n); exec stopdrill-target drain");
  check_all({
      // 3 is the folder that ls is reading.
      {"-c 200 --drill upload -- sh inspect.sh",
       pass,
       "",
       {},
       {R"(every(scenario.drills[]; logged("^0 1 2 3 limit 300$")))"}},
      {"-- grep -E 'Sig(Blk|Ign)' /proc/self/status",
       cannot_run,
       "",
       {"SigBlk: 0000000000000000", "SigIgn: 0000000000000000"}},
      {"--signal INT" + abrupt, fail, "dropped"},
  });
}

TEST_CASE_METHOD(Sandbox, "what cannot run exits 4 with the cause and the last output") {
  NEEDS("jq");
  const Fd squatter = listen_on({});
  const std::string taken = std::to_string(Address::near_end(squatter.get()).port);
  check_all({
      {"-- ./no-such-server", cannot_run, "", {"no-such-server"}},
      {"-- ./server.js", cannot_run, "", {"server.js"}},
      {"-- sh -c 'echo no $((40 + 2)) config; exit 3'",
       cannot_run,
       "",
       {"exited 3 before it was ready", "no 42 config"}},
      {"-- sh -c 'setsid sleep 600 &'", cannot_run, "", {"run it in the foreground"}},
      {"--start-timeout 300ms -- sleep 600", cannot_run, "", {"did not listen", "--start-timeout"}},
      {"--before 'echo no $((40 + 2)) schema; false'" + drain,
       cannot_run,
       "",
       {"--before exited 1", "no 42 schema"}},
      {"--port " + taken + drain, cannot_run, "", {"another process already listens"}},
  });
}

TEST_CASE_METHOD(Sandbox, "a missing nginx exits 4") {
  NEEDS("jq", "can:unshare --map-root-user --mount true");
  write("without-nginx.sh", R"(
    while found=$(command -v nginx); do mount --bind /dev/null "$found" || exit; hash -r; done
    exec "$@")");
  launcher = "unshare --map-root-user --mount sh without-nginx.sh";
  check({"--via nginx" + drain, cannot_run, "", {"nginx is not installed"}});
}

TEST_CASE_METHOD(Sandbox, "a bad option exits 2 and is named before anything starts") {
  const std::string target = " -- touch started";
  check_all({
      {"--grase 1s" + target, bad_input, "", {"--grase"}},
      {"--cwd nowhere" + target, bad_input, "", {"nowhere"}},
      {"--hold 5" + target, bad_input, "", {"hold"}},
      {"--signal TREM" + target, bad_input, "", {"TREM"}},
      {"-H 'no colon'" + target, bad_input, "", {"header"}},
      {"--junit no-folder/junit.xml" + target, bad_input, "", {"no-folder"}},
  });
  CHECK(shell("test -e started").code == 1);
}

TEST_CASE_METHOD(Sandbox, "a shortage of our own is never the fault of the target") {
  NEEDS("jq");
  launcher = "prlimit --nofile=400";
  check({"-c 1000" + drain, cannot_run, "", {"descriptors", "ulimit -Hn"}});
  launcher = "env TMPDIR=$PWD/nowhere";
  check({"--env 'DATA={tmp}'" + drain, cannot_run, "", {"TMPDIR"}});

  const Ended full = shell("stopdrill run --json /dev/full --markdown run.md" + drain);
  CHECK(full.code == cannot_run);
  CHECK(full.says("No space left"));
  CHECK_FALSE(read("run.md").empty());
}

TEST_CASE_METHOD(Sandbox, "proxy variables divert nothing") {
  NEEDS("jq");
  const Fd proxy = listen_on({});
  launcher = "env -u no_proxy -u NO_PROXY";
  for (const char* name : {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"})
    launcher.append(" ").append(name).append("=http://").append(Address::near_end(proxy.get()).text());
  check({"--start-timeout 5s" + drain});
  CHECK_FALSE(Fd(::accept(proxy.get(), nullptr, nullptr)));
}

TEST_CASE_METHOD(Sandbox, "an ordinary user gets the same verdicts") {
  NEEDS("jq", "nginx", "setpriv");
  if (::getuid() == 0) {
    // The build folder may be under /root.
    output_of(R"(cp "$BUILD/stopdrill" "$BUILD/stopdrill-target" . && chown -R 65534 .)");
    launcher =
        "setpriv --reuid 65534 --regid 65534 --clear-groups env PATH=$PWD:/usr/local/bin:/usr/bin:/bin";
  }
  check_all({
      {slow + "-- sh -c 'mkdir {tmp}/a; touch {tmp}/a/b; chmod 0 {tmp}/a; exec stopdrill-target drain'"},
      {"--via nginx" + abrupt, fail, "dropped"},
      {slow + "-- sh -c 'setsid sleep 600 & exec stopdrill-target drain'", fail, "orphans"},
  });
}

TEST_CASE_METHOD(Sandbox, "without sock_diag the proof comes from proc") {
  NEEDS("jq", "nginx");
  prepare = withhold_sock_diag;
  // A look at /proc takes long on a busy machine, so the route is slow enough for several.
  const std::string proved =
      R"(any(scenario.drills[]; .name == "handler" and .witnessed and .in_flight == 8))";
  const std::string patient = " --path '/slow?ms=2000' -- stopdrill-target ";
  check_all({
      {patient + "drain", pass, "", {}, {proved}},
      {patient + "abrupt", fail, "dropped", {}, {proved}},
      {"--via nginx" + patient + "abrupt", fail, "dropped", {}, {proved}},
      {"--unix-socket {tmp}/s" + patient + "drain --unix-socket {tmp}/s", pass, "", {}, {proved}},
  });
}

TEST_CASE_METHOD(Sandbox, "several harnesses at once each test their own target") {
  const auto run = [&](const std::string& target) { return start("exec stopdrill run" + target); };
  const std::array jobs{run(drain), run(abrupt), run(drain), run(abrupt), run(drain), run(abrupt)};
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const Ended ended = jobs.at(i)->wait();
    INFO(ended.out << ended.err);
    CHECK(ended.code == (i % 2 ? fail : pass));
  }
  check_nothing_left();
}

TEST_CASE_METHOD(Sandbox, "nothing outlives an interrupted harness, and its reports are whole") {
  NEEDS("jq", "nginx", "node", "xmllint");
  const int signal = GENERATE(SIGINT, SIGTERM, SIGHUP, SIGKILL);
  CAPTURE(signal);
  const auto harness = start(
      "exec stopdrill run --json run.json --junit run.xml --via nginx --path /never --before 'touch "
      "{tmp}/data' "
      "-- sh -c '(setsid sleep 600 &); exec node server.js record=seen'");
  await("a request to be in flight", [&] { return read("seen").find("/never") != std::string::npos; });
  // To the whole group, as a terminal or a CI runner sends it.
  ::kill(-harness->pid(), signal);
  CHECK(harness->wait().code == 128 + signal);

  if (signal == SIGKILL) {
    await("the guardian to finish", [] { return Job::strays().empty(); });
    CHECK(output_of("ls -A | grep run || true").empty());
  } else {
    check_report(R"(.interrupted != null and .verdict == "inconclusive")");
    CHECK(output_of("xmllint --xpath 'boolean(//error)' run.xml").starts_with("true"));
  }
  check_nothing_left();
}

TEST_CASE_METHOD(Sandbox, "a closed output pipe loses neither the report nor the clean-up") {
  NEEDS("jq");
  shell("stopdrill run --json run.json --env 'DATA={tmp}'" + abrupt + " 2>&1 | true");
  check_report(R"(findings == "dropped")");
}

}  // namespace stopdrill::test

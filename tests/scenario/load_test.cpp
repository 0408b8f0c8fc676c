#include <fmt/format.h>

#include <set>

#include "files.hpp"
#include "scenario/options.hpp"
#include "scenario/read.hpp"

using namespace stopdrill;

namespace {

constexpr const char* format_1 = SOURCE_DIR "/tests/data/format-1";

Words names_of(const std::vector<Scenario>& scenarios) {
  Words names;
  for (const Scenario& scenario : scenarios) names.push_back(scenario.name);
  return names;
}

}  // namespace

TEST_CASE("a file of format 1 keeps its meaning") {
  const std::string folder = std::filesystem::canonical(format_1);
  const auto all = load_scenarios({folder + "/every-key.yaml"}, {});
  REQUIRE(names_of(all) == Words{"server [signal=TERM]", "server [signal=INT]", "worker", "socket"});

  const Scenario& server = all[1];
  CHECK(server.target.command == Words{"./api", "--listen=127.0.0.1:{port}"});
  CHECK(variables_of(server.target) == Words{"MODE=test", "CACHE=redis://{cache}"});
  CHECK((server.target.port == 8080 && server.target.cwd == folder &&
         server.target.before == "./make-certificates"));
  CHECK((server.ready == "/healthz" && server.start_timeout == 1min && server.via == Via::nginx));
  CHECK(server.services.at(0).program.command == Words{"redis-server", "--port", "{port}"});
  CHECK((server.services.at(0).name == "redis" && server.services.at(0).ready_log == "Ready to accept"));
  CHECK((server.dependencies.at(0).name == "cache" && server.dependencies.at(0).address == "{redis}"));
  CHECK((server.request().path == "/report?id={n}" && server.request().method == "PUT" &&
         server.request().data == R"({"a": 1})"));
  CHECK(server.request().headers == Words{"Content-Type: application/json"});
  CHECK((server.request().expect_status == std::vector{200, 201} && server.request().expect_body == "done"));
  CHECK(
      (server.timeout == 5s && server.concurrency == 4 && server.protocol == Protocol::https && server.tls));
  CHECK(Words{server.cacert, server.cert, server.key} ==
        Words{folder + "/ca.pem", folder + "/client.pem", folder + "/client.key"});
  CHECK(
      (server.signals == std::vector{Signal::interrupt} && server.at == std::vector<Duration>{50ms, 100ms}));
  CHECK((server.platform == "kubernetes" && server.grace == 20s && server.hold == 1500ms));
  CHECK((server.lag == 1s && server.pre_stop.sleep == 2s && server.max_exit == 4s && server.repeat == 2));
  CHECK((server.drills == std::vector{DrillName::handler, DrillName::routing} && server.strict));
  CHECK(server.allow == std::vector{FindingId::slow_exit});
  CHECK((server.expect_log == Words{"draining", "stopped"} && server.after == "test ! -e {tmp}/lock"));
  const Expectation expect = server.expect.value_or(Expectation{});
  CHECK((expect.verdict == Verdict::fail && expect.findings == std::vector{FindingId::dropped}));
  CHECK(expect.outcomes == std::vector{Outcome::bad_gateway});

  const Scenario& worker = all[2];
  CHECK((worker.target.image == "worker:1" && worker.platform == "docker" && worker.target.init));
  CHECK(worker.target.entrypoint == Words{"/bin/worker"});
  CHECK(worker.target.volumes == Words{folder + "/data:/data:ro", "spool:/spool"});
  CHECK(Words{worker.target.network, worker.target.user, worker.target.workdir} ==
        Words{"backend", "1000:1000", "/srv"});
  CHECK((worker.schedule.at(1).signal == Signal::kill && worker.schedule.at(1).after == 2s &&
         worker.recover == 10s));
  CHECK(Words{worker.enqueue, worker.job_started, worker.job_done} ==
        Words{"./enqueue {job}", "start (\\S+)", "done (\\S+)"});

  CHECK((all[3].unix_socket == "{tmp}/api.sock" && all[3].grace == 90s && all[3].target.image.empty()));
}

TEST_CASE("every key of format 1 is still in the table and the schema") {
  const std::string schema = scenario_schema();
  std::set<std::string> keys;
  for (const Value& document : read_yaml(std::string(format_1) + "/every-key.yaml"))
    for (const Value& entry : document.items) keys.insert(entry.key);
  CHECK(keys.size() == 55);
  for (const std::string& key : keys) check_has(schema, fmt::format("\n    \"{}\": {{", key));
}

TEST_CASE("the example scenarios load, and each says what it expects") {
  for (const Scenario& scenario :
       load_scenarios({SOURCE_DIR "/scenarios/walkthrough", SOURCE_DIR "/scenarios/platforms"}, {}))
    CHECK(scenario.expect.has_value());
  CHECK(load_scenarios({SOURCE_DIR "/scenarios/strategies"}, {}).size() == 9);
}

TEST_CASE_METHOD(Files, "a mistake is refused with its place and its cause") {
  const std::pair<std::string, std::string> cases[] = {
      {"grase: 1s", "a.yaml:2:1: unknown key 'grase'; did you mean 'grace'?"},
      {"method: POST", "did you mean 'request'?"},
      {"start_timeout: 1s", "did you mean 'start-timeout'?"},
      {"jobs: 2", "give --jobs on the command line"},
      {"command: other", "a.yaml:2:1: the key 'command' is repeated"},
      {"grace: 10", "a.yaml:2:8: grace: 10 needs a unit"},
      {"grace:\n\nhold: 1s", "a.yaml:2:1: grace: needs a value"},
      {"grace: 25h", "limit of 24h"},
      {"pre-stop: 3", "needs a unit"},
      {"hold: 10s", "shorter than the grace period"},
      {"signal: [TERM, SIGTREM]", "a.yaml:2:16: signal: unknown signal 'SIGTREM'; did you mean 'TERM'?"},
      {"signal: INT\nsignals: [{signal: TERM}]", "cannot be used with 'signal'"},
      {"signals: [{signal: TERM, aftr: 1s}]", "did you mean 'after'?"},
      {"concurrency: 50001", "from 1 to 50000"},
      {"path: slow", "must start with a slash"},
      {"path: http://localhost/slow", "from its path on"},
      {"path: /a b", "%20"},
      {"request: GET /", "expected a method"},
      {"header: \"A: b\\r\\nC: d\"", "line break"},
      {"data: {\"a\": 1}", "put it in quotes"},
      {"data: '@missing'", "no regular file"},
      {"expect-body: (", "not a regular expression"},
      {"platform: k8s", "did you mean 'kubernetes'?"},
      {"allow: droped", "did you mean 'dropped'?"},
      {"drill: control", "unknown drill 'control'"},
      {"drill: jobs", "needs a worker"},
      {"drill: routing\nplatform: ecs", "needs a lag above 0"},
      {"drill: dependency", "needs --dependency"},
      {"drill: head\nprotocol: h2c", "only with http and https"},
      {"enqueue: x\njob-started: a\njob-done: b\ndrill: upload", "makes the target a worker"},
      {"enqueue: x\njob-started: a", "needs both"},
      {"enqueue: x\njob-started: (a)\njob-done: b", "both job patterns"},
      {"job-done: b", "needs --enqueue"},
      {"volume: a:/b", "needs --image"},
      {"init: true", "a.yaml:2:7: init: needs --image"},
      {"services: {db: {command: x, user: bob}}", "user: needs --image"},
      {"protocol: grpc", "needs --path"},
      {"protocol: h2c\ntls: true", "without TLS"},
      {"cert: missing.pem", "no file"},
      {"container: api", "needs --manifest"},
      {"dependency: tmp=localhost:1", "taken by the placeholder"},
      {"dependency: db={pg}", "no service 'pg'"},
      {"dependency: db=redis://localhost:6379", "not a URL"},
      {"services: {port2: {command: x}}", "taken by the placeholder"},
      {"services: {db: {command: x, redy-log: y}}", "did you mean 'ready-log'?"},
      {"services: {db: {port: 1}}", "needs a command or an image"},
      {"expect: {verdict: passed}", "did you mean 'pass'?"},
      {"matrix: {signl: [INT]}", "did you mean 'signal'?"},
      {"matrix: {signal: []}", "at least one value"},
      {"matrix: {command: [a && b]}", "no shell runs"},
      {"matrix: {command: [A=1 b]}", "Use --env"},
      {"matrix: {command: [\"a 'b\"]}", "never closed"},
      {"after: ! grep -q x log", "a.yaml:2:8: YAML reads a leading !"},
      {"name: ${STOPDRILL_TEST_UNSET}", "a.yaml:2:7: name: the variable STOPDRILL_TEST_UNSET is not set"},
      {"name: caf\xe9", "not UTF-8"},
      {"name: sch\xf6n", "not UTF-8"},
      {"env: &a [*a]", "inside its own anchor"},
      {"at: [1s", "not valid YAML"},
      {"name: \"open\npath: /x", "a quote is never closed"},
      {"env:\n\tA: b\n\tC: d", "not tabs"},
      {"---\n,", "not valid YAML"},
  };
  for (const auto& [line, message] : cases) check_has(refusal("command: app\n" + line + "\n"), message);
  check_has(refusal("path: /\n"), "needs a 'command'");
  check_has(refusal("# nothing\n"), "contains no scenario");
}

TEST_CASE_METHOD(Files, "a refusal shows no secret and no escape code") {
  for (const std::string line :
       {"header: Bearer hunter2hunter2", "env: hunter2hunter2", "path: x?token=hunter2",
        "dependency: db=pg://u:hunter2@db:1", "signal: \"\\e[31mX\""}) {
    const std::string message = refusal("command: app\n" + line);
    check_has(message, "a.yaml:2:");
    CHECK(message.find("hunter2") == std::string::npos);
    CHECK(message.find('\x1b') == std::string::npos);
  }
}

TEST_CASE_METHOD(Files, "input past a limit is refused") {
  check_has(refusal(std::string(2 << 20, '#')), "limit of 1 MiB");
  check_has(refusal("env: " + std::string(100, '[') + std::string(100, ']')), "limit of 64 levels");
  std::string bomb = "a0: &a0 [x]\n";
  for (int i = 0; i < 40; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i + 1, i);
  check_has(refusal(bomb), "limit of 100000 values");
  check_has(refusal("command: app\nmatrix: {port: &n [1,2,3,4,5,6], repeat: *n, concurrency: *n, name: *n}"),
            "limit of 1000 combinations");
  std::filesystem::resize_file(write("body", ""), (16 << 20) + 1);
  check_has(refusal("command: app\ndata: '@body'"), "limit of 16 MiB");
}

TEST_CASE_METHOD(Files, "a file may be written as people write it") {
  const Scenario scenario = load(
      "\xef\xbb\xbf# saved on Windows\r\n\r\n"
      "command: app --port {port} 'two words' a\\ b \"\\\"\" ''\r\n"
      "signal: sigterm, Int\r\nprotocol: HTTP\r\nallow: Slow_Exit\r\nstrict: yes\r\nrequest: post\r\n"
      "env: [A=b=c, DIR={tmp}/x, Q=/a?b=1]\r\nheader:\r\n  - Accept: text/plain\r\ncwd: {tmp}\r\n---\r\n");
  CHECK(scenario.target.command == Words{"app", "--port", "{port}", "two words", "a b", "\"", ""});
  CHECK(scenario.signals == std::vector{Signal::term, Signal::interrupt});
  CHECK(variables_of(scenario.target) == Words{"A=b=c", "DIR={tmp}/x", "Q=/a?b=1"});
  CHECK(scenario.request().headers == Words{"Accept: text/plain"});
  CHECK((scenario.strict && scenario.request().method == "POST" && scenario.name == "a" &&
         scenario.target.cwd == "{tmp}"));
}

TEST_CASE_METHOD(Files, "the end of a line or a file does not change a value") {
  CHECK(load("# old Mac\rcommand: app\rpath: /x\r").request().path == "/x");
  CHECK(load("command: app\ndata: |\n  a\n  b\n").request().data == "a\nb\n");
  CHECK(load("command: app\ndata: a\n").request().data == "a");
}

TEST_CASE_METHOD(Files, "variables are read as text, never as YAML") {
  setenv("STOPDRILL_TEST", "a, b: [${c}", 1);
  CHECK(
      load("command: [${STOPDRILL_TEST}, $${HOME}, $HOME, $$, ${STOPDRILL_TEST_UNSET:-d}]").target.command ==
      Words{"a, b: [${c}", "${HOME}", "$HOME", "$$", "d"});
}

TEST_CASE_METHOD(Files, "every hook gets a placeholder in place of a variable's value") {
  setenv("STOPDRILL_TEST", "$(x)", 1);
  const Scenario scenario = load(R"yaml(
command: app
env: {before: "${STOPDRILL_TEST}"}
before: a ${STOPDRILL_TEST} $${HOME} ${STOPDRILL_TEST_UNSET:-b c}
pre-stop: a ${STOPDRILL_TEST:-b}
enqueue: a ${STOPDRILL_TEST_UNSET:-${STOPDRILL_TEST}}
job-started: a
job-done: b
matrix:
  after: ["a ${STOPDRILL_TEST}"]
  services: [[{name: db, command: db, before: "a ${STOPDRILL_TEST}"}]]
)yaml");
  const std::string hook = "a {env:STOPDRILL_TEST}";
  CHECK(scenario.target.before == hook + " ${HOME} b c");
  CHECK(Words{scenario.pre_stop.command.at(2), scenario.enqueue, scenario.after,
              scenario.services.at(0).program.before} == Words(4, hook));
  CHECK(variables_of(scenario.target) == Words{"before=$(x)"});
}

TEST_CASE_METHOD(Files, "a variable may give a pre-stop wait") {
  setenv("STOPDRILL_TEST", "3", 1);
  CHECK(load("command: app\npre-stop: ${STOPDRILL_TEST}s").pre_stop.sleep == 3s);
}

TEST_CASE_METHOD(Files, "each value that a variable gave is recorded, with the letters that touch it") {
  setenv("STOPDRILL_TEST", "7", 1);
  const auto made = load("image: app:v${STOPDRILL_TEST}b-${STOPDRILL_TEST_UNSET:-x}").substitutions;
  REQUIRE(made.size() == 1);
  CHECK(Words{made[0].name, made[0].before, made[0].value, made[0].after} ==
        Words{"STOPDRILL_TEST", "v", "7", "b"});
}

TEST_CASE_METHOD(Files, "a container gets its folder when only a later hook names it") {
  CHECK(load("image: app\npre-stop: touch {tmp}/x").target.mounts_tmp);
  CHECK(load("image: app\nafter: test -e {tmp}/x").target.mounts_tmp);
  CHECK_FALSE(load("image: app\npre-stop: touch /tmp/x").target.mounts_tmp);
}

TEST_CASE("any text is read back from its YAML spelling") {
  for (const std::string text :
       {"",    "plain", "null", "~",    "a: b",  "a, b", "#x", " x ", "{port}",      "{\"a\":1}", "@f",
        "! x", "-",     "--x",  "a\nb", "'\"\\", "/a?b", "?",  "*x",  "caf\xc3\xa9", "\x1b[0m",   "x:"}) {
    const std::string spelt = yaml_scalar(text);
    CAPTURE(spelt);
    const Value read = parse_yaml(fmt::format("a: {0}\nb: [{0}]\n", spelt), "f").at(0);
    CHECK((read["a"].is_text() && read["a"].text == text && read["b"].items.at(0).text == text));
  }
}

TEST_CASE_METHOD(Files, "the method and TLS follow from the other options") {
  write("body", std::string("\0\n", 2));
  const Scenario upload = load("command: app\ndata: '@body'");
  CHECK((upload.request().method == "POST" && upload.request().data == std::string("\0\n", 2) &&
         upload.request().data_file == folder + "/body"));
  CHECK(load("command: app\nprotocol: websocket\ndata: hi").request().method == "GET");
  CHECK(load("command: app\nprotocol: grpc\npath: /a.B/C").request().method == "POST");
  CHECK(load("command: app\nprotocol: h2").tls);
}

TEST_CASE_METHOD(Files, "a matrix gives each combination, and the command line overrides it") {
  const std::string text = "command: app\nmatrix: {signal: [TERM, INT], via: [direct, nginx]}";
  CHECK(names_of(load_all(text)) == Words{"a [signal=TERM, via=direct]", "a [signal=TERM, via=nginx]",
                                          "a [signal=INT, via=direct]", "a [signal=INT, via=nginx]"});
  const auto narrowed = load_all(text, {option_value("signal", "HUP")});
  CHECK(names_of(narrowed) == Words{"a [via=direct]", "a [via=nginx]"});
  CHECK(narrowed.at(1).signals == std::vector{Signal::hup});
}

TEST_CASE_METHOD(Files, "options replace keys, but merge variables and headers by name") {
  const Scenario scenario = load(
      "command: app\ngrace: 1s\nat: [1s, 2s]\nenv: {A: 1, B: 2}\nheader: {X: 1, Y: 2}\nsignals: {signal: "
      "INT}",
      {option_value("grace", "2s"), option_value("at", "3s"), option_value("env", "B=3"),
       option_value("header", Words{"x: 3", "x: 4"}), option_value("signal", "HUP")});
  CHECK((scenario.grace == 2s && scenario.at == std::vector<Duration>{3s} && scenario.schedule.empty()));
  CHECK(variables_of(scenario.target) == Words{"A=1", "B=3"});
  CHECK(scenario.request().headers == Words{"Y: 2", "x: 3", "x: 4"});
}

TEST_CASE("with no file, the command line is the scenario") {
  const Value command = option_value("command", Words{"node", "server.js"});
  const Scenario scenario = load_scenarios({}, {command}).at(0);
  CHECK((scenario.name == "node server.js" && scenario.target.cwd.empty() && scenario.platform == "process"));
  CHECK_THROWS_WITH(load_scenarios({}, {command, option_value("grace", "5")}),
                    "--grace: 5 needs a unit: 5s or 5ms");
}

TEST_CASE_METHOD(Files, "a folder is searched in order, past manifests and hidden files") {
  write("deployment.yaml", "apiVersion: v1\nkind: Pod");
  write("compose.yaml", "services: {}");
  write(".github/ci.yml", "on: push");
  CHECK_THROWS_WITH(load_scenarios({folder}, {}), folder + " contains no scenario (.yaml or .yml)");
  write("c.yml", "command: x\n---\ncommand: y");
  write("b/z.yaml", "command: x");
  write("a.yaml", "command: x");
  const auto all = load_scenarios({folder}, {});
  CHECK(names_of(all) == Words{"a", "z", "c", "c #2"});
  CHECK(all.at(1).target.cwd == folder + "/b");
}

// Each cause is named when the histories show it, and only then.
#include "judge/causes.hpp"

#include "judge/judged.hpp"

namespace stopdrill::test {
namespace {

using enum FindingId;
using Catch::Matchers::Contains;
using Catch::Matchers::StartsWith;

Finding finding_in(const Scenario& scenario, const Stories& stories, FindingId id) {
  const Result result = judged(scenario, stories);
  const auto found = std::ranges::find(result.findings, id, &Finding::id);
  INFO(gist_of(result));
  REQUIRE(found != result.findings.end());
  return *found;
}

std::string text_of(const Finding& finding) { return finding.cause + " Fix: " + finding.fix; }

/// The cause and the fix, after an ordinary `quiet`.
std::string diagnosis(const Story& story, FindingId id, const Scenario& scenario = {}) {
  return text_of(finding_in(scenario, {quiet().set(&History::signal, story.history().signal), story}, id));
}

Story running(Story story, std::vector<Process> tree) { return story.set(&History::tree, std::move(tree)); }

Story logging(Story story, Duration at, const std::string& line) {
  return story.set(&History::log, {{signalled + at, line}});
}

std::string in_container(Story story, std::vector<Process> tree, FindingId id) {
  return diagnosis(running(story.set(&History::container, true), std::move(tree)), id,
                   {.target = {.image = "api"}, .platform = "docker"});
}

/// It cuts its requests this long after the signal, and exits 0.
Story gives_up(Duration after) { return handler().with(in_flight().dropped(after), 8).exits(0, after); }

/// `quiet` on a route of 5 s.
Story slow_quiet() {
  const Request slow = Request::read(-5100ms).answered(-100ms);
  return quiet(slow, slow);
}

const Process native{7, "/app/api --listen", Runtime::unknown, true};
const Process node{7, "node server.js", Runtime::node, true};

}  // namespace

TEST_CASE("in a container, the cause is read from the process tree") {
  const Process init{1, "docker-init", Runtime::init, true};
  const Process shell{1, "sh -c /app/api", Runtime::shell};

  SECTION("a shell or npm as PID 1") {
    CHECK_THAT(in_container(handler().deaf(), {shell, native}, killed),
               Contains("PID 1 is a shell") && Contains("CMD [\"/app/api\""));
    CHECK_THAT(in_container(handler().deaf(), {{1, "npm start", Runtime::npm}, native}, killed),
               Contains("PID 1 is npm"));
  }
  SECTION("a PID 1 with no handler") {
    CHECK_THAT(in_container(handler().deaf(), {{1, "api"}}, killed), Contains("no handler"));
  }
  SECTION("Node as PID 1 has no handler only if it gave the signal up") {
    Process gave_up = node;
    gave_up.handles_signal = false;
    CHECK_THAT(in_container(handler().deaf().set(&History::survivors, {gave_up}), {node}, killed),
               Contains("no handler"));
    CHECK_THAT(in_container(handler().deaf().set(&History::survivors, {node}), {node}, killed),
               !Contains("no handler"));
  }
  SECTION("an init over a shell") {
    CHECK_THAT(in_container(abrupt().exits(143, 2ms), {init, shell, native}, dropped),
               Contains("143 looks clean") && Contains("exec"));
  }
  SECTION("a STOPSIGNAL that it does not drain on") {
    CHECK_THAT(in_container(handler().deaf().set(&History::signal, Signal::quit), {native}, killed),
               Contains("STOPSIGNAL SIGTERM"));
  }
  SECTION("out of memory") {
    CHECK_THAT(
        in_container(drained().set(&History::exit, Exit{137, {}, 271ms, false, true}), {native}, crashed),
        Contains("memory"));
  }
  SECTION("a shell is not blamed if the signal got through it") {
    CHECK_THAT(in_container(handler().killed(), {shell, native}, killed), !Contains("shell"));
  }
}

TEST_CASE("no handler is told from a handler that raises the signal again") {
  CHECK_THAT(diagnosis(running(abrupt(), {{7, "api"}}), dropped), Contains(": it has no handler"));
  CHECK_THAT(diagnosis(running(abrupt(), {native}), dropped),
             Contains("raises the signal again") && !Contains("no handler"));

  Process go{7, "api", Runtime::go, true};
  CHECK_THAT(diagnosis(running(abrupt(), {go}), dropped), Contains(": it has no handler"));
  go.calls_notify = true;
  CHECK_THAT(diagnosis(running(abrupt(), {go}), dropped),
             Contains("not established") && !Contains("no handler"));

  CHECK_THAT(diagnosis(running(abrupt(), {node}), dropped), Contains("not established"));
  const Story speaks = logging(quiet().dies(Signal::term, 2ms), 1ms, "received terminated signal");
  for (const Process& server : {go, node})
    CHECK_THAT(finding_in({}, {speaks, running(abrupt(), {server})}, dropped).cause,
               Contains("does have a handler") && !Contains("not established"));
}

TEST_CASE("a drain deadline is told from a fixed wait by the exit with no work") {
  const auto cause = [](Duration idle, const Story& story) {
    return finding_in({}, {slow_quiet().exits(0, idle), story}, dropped).cause;
  };
  CHECK_THAT(cause(2ms, gives_up(2s)), Contains("own drain deadline") && Contains("2 s"));
  CHECK_THAT(cause(1s, gives_up(2s)), Contains("own drain deadline"));
  CHECK_THAT(cause(2s, gives_up(2s)), Contains("fixed time") && !Contains("deadline"));
  CHECK_THAT(cause(2ms, gives_up(3ms)), Contains("did not wait") && !Contains("deadline"));
  // uvicorn raises the signal again after its deadline.
  CHECK_THAT(cause(2ms, running(gives_up(2s).dies(Signal::term, 2s), {native})),
             Contains("own drain deadline"));
  // An exit that follows the end of other work is no timer.
  CHECK_THAT(cause(2ms, gives_up(2s).with(in_flight().answered(1999ms))), !Contains("own drain deadline"));
}

TEST_CASE("the time that a busy machine adds does not change the cause") {
  const auto cause = [](const Story& idle, const Story& story) {
    return finding_in({}, {running(idle, {node}), running(story, {node})}, dropped).cause;
  };
  // stopdrill was watching, but got no processor between the signal and the exit.
  const auto dies_late = [](Story story) {
    return story.at(0ms, EventKind::listener_open).dies(Signal::term, 200ms);
  };

  SECTION("a slow death is not a drain") {
    const Story idle = logging(quiet().dies(Signal::term, 2ms), 1ms, "shutting down");
    CHECK_THAT(cause(idle, dies_late(abrupt())), Contains("does have a handler"));
    CHECK_THAT(cause(idle, dies_late(abrupt()).asleep(190ms)), Contains("although it kept running"));
  }
  SECTION("a slow death is not a handler") {
    CHECK_THAT(cause(dies_late(quiet()), dies_late(abrupt())), Contains("not established"));
    CHECK_THAT(cause(dies_late(quiet()).asleep(190ms), dies_late(abrupt()).asleep(190ms)),
               Contains("does not die at once"));
  }
  SECTION("a slow exit is not a deadline") {
    const Story idle = slow_quiet().exits(0, 2ms);
    CHECK_THAT(cause(idle, gives_up(400ms).awake(390ms)), Contains("did not wait"));
    CHECK_THAT(cause(idle, gives_up(400ms).asleep(390ms)), Contains("own drain deadline"));
    CHECK_THAT(cause(idle, gives_up(2s).awake(1990ms)), Contains("own drain deadline"));
  }
  SECTION("a slow exit does not hide a fixed wait") {
    CHECK_THAT(cause(slow_quiet().exits(0, 1300ms).asleep(990ms), gives_up(1s).asleep(990ms)),
               Contains("fixed time"));
  }
}

TEST_CASE("a placeholder in the target's command stays as it is") {
  const std::vector<Process> tree{{1, "sh {server}", Runtime::shell}, {7, "/app/{signal}{0}"}};
  CHECK_THAT(in_container(handler().deaf(), tree, killed),
             Contains("(`sh {server}`)") && Contains("on to `{signal}{0}`") && Contains("/app/{signal}{0}"));
}

TEST_CASE("a handler that fails at its usual time has not met a deadline") {
  const Story fails = handler().with(in_flight().answered(270ms, 500), 8);
  CHECK_THAT(finding_in({}, {quiet(), fails, control()}, wrong_response).cause, Contains("usual time"));
  const Story cancelled = handler().with(in_flight().answered(2ms, 500), 8);
  CHECK_THAT(finding_in({}, {quiet(), cancelled, control()}, wrong_response).cause, Contains("cancels"));
}

TEST_CASE("workers are blamed only if they still hold the listener") {
  const auto cause = [](bool shares_listener) {
    const std::vector<Process> tree{native, {8, "/app/api", Runtime::unknown, true, false, shares_listener}};
    const auto deaf = [&](Story story) { return running(story.deaf().set(&History::survivors, tree), tree); };
    return finding_in({}, {deaf(quiet()), deaf(drained().with(Request::read(1s).answered(1300ms)))}, killed)
        .cause;
  };
  CHECK_THAT(cause(true),
             Contains("1 worker") && Contains("never passed on") && !Contains("not established"));
  CHECK_THAT(cause(false), Contains("not established"));
}

TEST_CASE("what held the exit is read from what was open") {
  const Request again = Request::read(9s).answered(9300ms).change([](Work& work) { work.reused = true; });
  CHECK_THAT(diagnosis(drained().with(again).killed(), killed), Contains("sent no `Connection: close`"));
  CHECK_THAT(diagnosis(Story(DrillName::keepalive).killed().set(&History::open_connections, 1), killed),
             Contains("idle keep-alive"));
  CHECK_THAT(diagnosis(Story(DrillName::silent).killed().set(&History::open_connections, 1), killed),
             Contains("has not sent a request"));
  CHECK_THAT(finding_in({}, {quiet().killed()}, killed).cause, Contains("not established"));
  CHECK_THAT(finding_in({}, {quiet().exits(0, 4s)}, slow_exit).cause,
             Contains("4 s to exit even with no work"));
}

TEST_CASE("work that was lost before the kill is not blamed on it") {
  CHECK_THAT(diagnosis(handler().with(in_flight().dropped(10s + 1ms), 8).killed(), dropped),
             Contains("SIGKILL"));
  CHECK_THAT(diagnosis(handler().with(in_flight().dropped(2ms), 8).killed(), dropped), !Contains("SIGKILL"));
}

TEST_CASE("a signal can come before the handler is set") {
  const Story ready = running(quiet(), {native});
  const Process early{7, native.command};
  CHECK_THAT(finding_in({}, {ready, running(abrupt(), {early})}, dropped).cause,
             Contains("before it had set"));
  CHECK_THAT(finding_in({}, {ready, running(Story(DrillName::startup).deaf(), {node})}, killed).cause,
             Contains("still starting"));
}

TEST_CASE("a second signal is blamed only if one signal loses nothing") {
  const Story twice =
      Story(DrillName::twice).at(25ms, EventKind::signal, "TERM").with(in_flight().dropped(26ms), 9);
  CHECK_THAT(finding_in({}, {quiet(), drained(), twice}, dropped).cause, Contains("second signal"));
  CHECK_THAT(finding_in({}, {quiet(), gives_up(27ms), twice}, dropped).cause, !Contains("second signal"));
}

TEST_CASE("the advice is for the program that is running") {
  const auto [command, language, program] = GENERATE(table<std::string, Runtime, Runtime>({
      {"/usr/bin/python3 /usr/bin/gunicorn -k uvicorn.workers.UvicornWorker app", Runtime::python,
       Runtime::gunicorn},
      {"gunicorn: master [app]", Runtime::python, Runtime::gunicorn},
      {"python3.12 -u -m uvicorn app:app", Runtime::python, Runtime::uvicorn},
      {"python3 app.py --like gunicorn", Runtime::python, Runtime::python},
      {"puma 7.1.0 (tcp://0.0.0.0:3000) [app]", Runtime::ruby, Runtime::puma},
      {"/usr/sbin/apache2 -DFOREGROUND", Runtime::unknown, Runtime::apache},
      {"php-fpm: master process (/etc/php-fpm.conf)", Runtime::unknown, Runtime::php_fpm},
      {"/usr/sbin/haproxy -W", Runtime::unknown, Runtime::haproxy},
      {"uwsgi --master", Runtime::unknown, Runtime::uwsgi},
      {"api", Runtime::go, Runtime::go},
  }));
  CAPTURE(command);
  const Story story = running(gives_up(1ms), {{6, "tini", Runtime::init}, {7, command, language, true}});
  CHECK(finding_in({}, {quiet(), story}, dropped).runtime == program);
}

TEST_CASE("a server that a script starts is known by its log") {
  const Story story = running(gives_up(2s), {{7, "python3 main.py", Runtime::python, true}});
  const Story greets = logging(slow_quiet(), -6s, "INFO:     Uvicorn running on http://127.0.0.1:8080");
  CHECK_THAT(finding_in({}, {greets, story}, dropped).fix, Contains("--timeout-graceful-shutdown"));
}

TEST_CASE("a program's fast stop is blamed only for that signal") {
  const Story story = running(gives_up(1ms), {{7, "haproxy -W", Runtime::unknown, true}});
  CHECK_THAT(diagnosis(story, dropped), StartsWith("HAProxy does not drain on SIGTERM") && Contains("USR1"));
  CHECK_THAT(diagnosis(Story(story).set(&History::signal, Signal(SIGUSR1)), dropped),
             !Contains("does not drain"));
}

TEST_CASE("a queue worker's slow exit is not taken for a timer") {
  Result result;
  for (const Story& story : {quiet().exits(0, 700ms), Story(DrillName::jobs).exits(0, 700ms)})
    result.drills.push_back({story.history()});
  result.drills[1].enqueued = {"1"};
  result.drills[1].tree = {{7, "python3 -m celery worker", Runtime::python, true}};
  result.drills[1].requests.push_back({{Outcome::interrupted, true}, in_flight().dropped(700ms).work()});
  Finding finding{.id = job_interrupted, .drill_index = 1};
  diagnose(result, finding);
  CHECK_THAT(finding.cause, StartsWith("Not established") && Contains("-P solo"));

  result.drills[1].tree[0].command = "python3 worker.py";
  diagnose(result, finding);
  CHECK_THAT(finding.cause, Contains("fixed time"));
}

TEST_CASE("a loss in a reload, or before any signal, is not blamed on the drain") {
  const auto cause = [](const Story& story, const Request& lost, FindingId id, bool exits) {
    Result result{.drills = {{story.history()}}};
    if (!exits) result.drills[0].exit.reset();
    result.drills[0].requests.push_back({{lost.work().ending, true}, lost.work()});
    Finding finding{id};
    diagnose(result, finding);
    return finding.cause;
  };
  const Story reload(DrillName::reload);
  CHECK_THAT(cause(reload, in_flight().dropped(1ms), dropped, false), Contains("the reload cut"));
  CHECK_THAT(cause(reload, in_flight().dropped(1ms), dropped, true), Contains("instead of reloading"));
  CHECK_THAT(cause(Story(DrillName::routing), Request::unread(-2s).reset(-1s), backlog_reset, true),
             Contains("No signal had been sent"));
}

TEST_CASE("a crash with no clue has candidates, and no cause") {
  CHECK_THAT(diagnosis(drained().exits(1, 271ms), crashed), StartsWith("Not established. Candidates: "));
}

TEST_CASE("processes are named so that they can be told apart") {
  const auto [command, name] = GENERATE(table<std::string, std::string>({
      {"/usr/bin/python3 -B -c from multiprocessing.spawn import spawn_main",
       "python3 multiprocessing.spawn"},
      {"python3 -X utf8 -m celery --broker redis://host", "python3 celery"},
      {"node -r dotenv/config /srv/app/server.js 80", "node server.js"},
      {"java -Xmx1g -jar /srv/app.jar", "java app.jar"},
      {"nginx: worker process", "nginx: worker"},
      {"/app/api --token x", "api"},
  }));
  CHECK(short_command({12, command}) == name);
}

}  // namespace stopdrill::test

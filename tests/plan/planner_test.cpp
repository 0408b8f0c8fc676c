#include "plan/planner.hpp"

#include "judge/story.hpp"
#include "scenario/choice.hpp"
#include "support/catch.hpp"

namespace stopdrill::test {
namespace {

using Stories = std::vector<Story>;

/// The next steps, once these drills have ended and while those are running.
std::vector<PlannedDrill> steps_after(const Scenario& scenario, const Stories& ended,
                                      std::vector<DrillSpec> started = {}, Offers offers = {}) {
  std::vector<History> histories;
  for (const Story& story : ended) histories.push_back(story.history());
  std::vector<History*> pointers;
  for (History& history : histories) {
    pointers.push_back(&history);
    started.push_back(history);
  }
  return plan(scenario, offers, rounds_of(scenario, Signal::term).at(0), pointers, started);
}

/// `handler quiet`, in the planner's order.
std::string next(const Scenario& scenario, const Stories& ended, const std::vector<DrillSpec>& running = {}) {
  std::string text;
  for (const PlannedDrill& step : steps_after(scenario, ended, running)) {
    const DrillSpec& spec = step.spec;
    text += (text.empty() ? "" : " ") + name_of(spec.name);
    if (spec.controls) text += "-of-" + name_of(*spec.controls);
    if (spec.at) text += "@" + spell(*spec.at);
    if (spec.longer) text += "-longer";
    if (spec.again) text += "-again";
  }
  return text;
}

/// The drills that always run by default, with this as `handler`.
Stories usual(const Story& handler, const Stories& more = {}) {
  Stories stories{quiet(), drained(DrillName::keepalive), handler};
  stories.insert(stories.end(), more.begin(), more.end());
  return stories;
}

}  // namespace

TEST_CASE("a default run starts with the baseline, and ends once that is decisive") {
  CHECK(next({}, {}) == "quiet handler keepalive");
  CHECK(next({}, {}, {{DrillName::quiet}}) == "handler keepalive");
  CHECK(next({}, usual(drained())).empty());
  CHECK(next({}, usual(abrupt())).empty());
}

TEST_CASE("where instances share state, the baseline comes first") {
  CHECK(next({.requests = {{.method = "POST"}}}, {}).starts_with("quiet "));
}

TEST_CASE("a drill that a busy machine spoiled proves nothing, and is attempted again") {
  const Story stalled = drained().at(1s, EventKind::stalled);
  CHECK(next({}, usual(stalled)) == "handler");
  const Story second = Story(stalled).set(&History::attempt, 1);
  CHECK(next({}, usual(stalled, {drained().set(&History::attempt, 1)})).empty());
  CHECK(next({}, usual(stalled, {second, Story(stalled).set(&History::attempt, last_attempt)})) == "upload");

  const Request slow = Request::read(-400ms).answered(-100ms);
  CHECK(next({}, usual(setup_failure(DrillName::handler).with(slow))) == "handler");
  CHECK(next({}, usual(handler().with(Request::read(-280ms).answered(20ms)))) == "handler");
}

TEST_CASE("a quick route is held by one means after another, until one is decisive") {
  const Story quick = setup_failure(DrillName::handler);
  const Story no_upload = setup_failure(DrillName::upload);
  const Story head_dropped = Story(DrillName::head).with(in_flight().held(HoldKind::head).dropped(1ms));
  const Story uploaded = Story(DrillName::upload).with(in_flight().held(HoldKind::body).answered(201ms));
  CHECK(next({}, usual(quick)) == "upload");
  CHECK(next({}, usual(quick), {{DrillName::upload}}).empty());
  CHECK(next({}, usual(quick, {uploaded})).empty());
  CHECK(next({}, usual(quick, {no_upload})) == "head");
  CHECK(next({}, usual(quick, {no_upload, head_dropped})) == "frozen");
  CHECK(next({}, usual(quick, {no_upload, head_dropped, Story(DrillName::frozen)})).empty());
}

TEST_CASE("where a timer could explain the drain, work is held for longer than an idle exit takes") {
  const Story idle = quiet().exits(0, 2s), keepalive = drained(DrillName::keepalive);
  const Stories timer{idle, keepalive, drained().exits(0, 2s)};
  CHECK(next({}, timer) == "upload-longer");
  CHECK(steps_after({}, timer).at(0).prior.longer_by == 2s);
  CHECK(next({.grace = 2100ms}, timer) == "upload");
  const Story uploaded =
      Story(DrillName::upload).with(in_flight().held(HoldKind::body).answered(201ms)).exits(0, 2s);
  CHECK(next({}, {idle, keepalive, setup_failure(DrillName::handler), uploaded}) == "upload-longer");
  const Story lame_duck = drained().at(0ms, EventKind::routing_ended).closes(2s).exits(0, 2s);
  CHECK(next({.platform = "ecs"}, {Story(idle).closes(2s), keepalive, lame_duck,
                                   setup_failure(DrillName::upload), setup_failure(DrillName::head)}) ==
        "handler-longer");
}

TEST_CASE("a download alone does not end the search for a hold") {
  const Story downloaded =
      Story(DrillName::download).with(in_flight().held(HoldKind::reader).answered(201ms));
  CHECK(next({}, usual(setup_failure(DrillName::handler), {downloaded})) == "upload");
  CHECK(next({}, usual(setup_failure(DrillName::handler),
                       {downloaded, setup_failure(DrillName::upload), setup_failure(DrillName::head)}))
            .empty());
}

TEST_CASE("an idle connection that may be left open is used, unless the platform ends the traffic") {
  const Story left_open = drained(DrillName::keepalive).at(25ms, EventKind::idle_left_open);
  CHECK(next({}, {quiet(), drained(), left_open}) == "keepalive-longer");
  CHECK(next({}, {quiet(), drained(), Story(DrillName::keepalive).exits(0, 1ms)}) == "keepalive-longer");
  CHECK(next({.platform = "ecs"}, {quiet(), drained(), left_open}).empty());
}

TEST_CASE("a request on the idle connection is tried again unless it outlasted the other") {
  const auto after = [](const Story& story) {
    const Story left_open = drained(DrillName::keepalive).at(25ms, EventKind::idle_left_open);
    return next({}, {quiet(), drained(), left_open, Story(story).set(&History::longer, true)});
  };
  const Story busy = Story(DrillName::keepalive).with(in_flight().answered(270ms));
  CHECK(after(Story(busy).with(Request::read(150ms).answered(450ms))).empty());
  CHECK(after(Story(busy).with(Request::read(150ms).answered(250ms))) == "keepalive-longer");
  CHECK(after(Story(DrillName::keepalive).with(in_flight().answered(100ms))) == "keepalive-longer");
}

TEST_CASE("no hold is tried while the handler drill may yet decide") {
  CHECK(next({}, {quiet(), Story(DrillName::keepalive)}, {{DrillName::handler}}).empty());
}

TEST_CASE("a hold that the request cannot have is skipped") {
  CHECK(next({.requests = {{.method = "HEAD"}}}, usual(setup_failure(DrillName::handler))) == "head");
  CHECK(next({.protocol = Protocol::h2c},
             usual(setup_failure(DrillName::handler), {setup_failure(DrillName::upload)})) == "frozen");
}

TEST_CASE("a drill is not picked if the target does not offer what it needs") {
  const Stories undecided = usual(setup_failure(DrillName::handler),
                                  {setup_failure(DrillName::upload), setup_failure(DrillName::head)});
  CHECK(steps_after({}, undecided).at(0).spec.name == DrillName::frozen);
  CHECK(steps_after({}, undecided, {}, {.processes = false}).empty());
}

TEST_CASE("every drill has a definition with steps") {
  for (const std::string& name : words_of<DrillName>()) {
    const auto is_it = [&](const Drill* drill) {
      return name_of(drill->name) == name && (drill->on_server || drill->on_worker);
    };
    CHECK(std::ranges::count_if(all_drills(), is_it) == 1);
  }
}

TEST_CASE("a body, a dependency, a lag and a large response each add their drill") {
  const Request large = undisturbed().change([](Work& work) { work.length = 8 << 20; });
  CHECK(next({.requests = {{.method = "POST", .data = "a=1"}}}, usual(drained())) == "upload");
  CHECK(next({.dependencies = {{"db", "localhost:5432"}}}, usual(drained())) == "dependency");
  CHECK(next({.platform = "kubernetes"}, usual(drained())) == "routing");
  CHECK(next({.platform = "ecs"}, usual(drained())).empty());
  CHECK(next({}, {quiet(large, large)}, {{DrillName::handler}, {DrillName::keepalive}}) == "download");
}

TEST_CASE("the option --drill runs what it names and the baseline, and nothing else") {
  CHECK(next({.drills = {DrillName::silent}}, {}) == "quiet silent");
  CHECK(next({.drills = {DrillName::handler}}, {quiet(), setup_failure(DrillName::handler)}).empty());
}

TEST_CASE("the option --drill all leaves out the deploys and what does not apply") {
  CHECK(next({.all_drills = true}, {quiet()}) ==
        "handler keepalive head frozen silent twice upload stuck startup");
}

TEST_CASE("each --at gets a drill") {
  CHECK(next({.at = {10ms, 1s}}, {}).starts_with("quiet handler@10ms handler@1s"));
}

TEST_CASE("a worker gets the jobs drill, unless its log has matched nothing") {
  const Scenario worker{.enqueue = "enqueue {job}"};
  CHECK(next(worker, {}) == "quiet jobs");
  CHECK(next(worker, {setup_failure(DrillName::quiet).set(&History::enqueued, {"1"})}).empty());
}

TEST_CASE("an odd answer gets a control, and then a second try alone") {
  const Story alone = handler().with(in_flight().answered(270ms, 500));
  const Story wrong = Story(alone).beside_others();
  CHECK(next({}, usual(wrong)) == "control-of-handler");
  CHECK(next({}, usual(wrong, {control()})) == "handler-again");
  CHECK(next({}, usual(wrong, {control(), Story(alone).again()})).empty());
  CHECK(next({}, usual(wrong, {control(), drained().again()})).empty());
  CHECK(next({}, {quiet(), wrong}, {{DrillName::keepalive}}).empty());
}

TEST_CASE("a control is told how long the traffic lasted, and which short bodies to compare") {
  const Story odd =
      handler().with(in_flight().answered(1ms, 200, "{\"r"), 2).with(Request::read(970ms).answered(1s));
  const PriorResults prior = steps_after({}, usual(odd)).at(0).prior;
  CHECK(prior.span == 1s);
  CHECK(prior.prefixes == std::vector<std::uint64_t>{3});
  CHECK(prior.latency == 300ms);
}

TEST_CASE("each repeat and each signal is a round of its own") {
  const auto rounds = [](const Scenario& scenario) {
    std::string text;
    for (const RoundSpec& one : rounds_of(scenario, Signal::quit))
      text += std::to_string(one.repeat) + name_of(one.signal) + (one.stops ? " " : "-reloads ");
    return text;
  };
  CHECK(rounds({}) == "0QUIT ");
  CHECK(rounds({.signals = {Signal::term, Signal::interrupt}, .repeat = 2}) == "0TERM 0INT 1TERM 1INT ");
  CHECK(rounds({.schedule = {{Signal::interrupt}, {Signal::kill, 2s}}}) == "0INT ");
  CHECK(rounds({.drills = {DrillName::reload}}) == "0HUP-reloads ");
  CHECK(rounds({.drills = {DrillName::handler, DrillName::reload}}) == "0QUIT 0HUP-reloads ");
}

TEST_CASE("instances have state of their own only if nothing that they change is shared") {
  const std::vector<Service> redis{{"redis"}};
  CHECK(has_own_state({}));
  CHECK_FALSE(has_own_state({.requests = {{.method = "POST"}}}));
  CHECK_FALSE(has_own_state({.after = "test -f /var/run/done"}));
  CHECK(has_own_state({.after = "test -f {tmp}/done"}));
  CHECK_FALSE(has_own_state({.enqueue = "redis-cli lpush jobs {job}"}));
  CHECK(has_own_state({.services = redis, .enqueue = "redis-cli -p {redis.port} lpush jobs {job}"}));
  const Program mailing{.env = {{"URL", "redis://{redis}"}}};
  CHECK_FALSE(has_own_state({.target = mailing, .services = redis, .enqueue = "touch queue/{job}"}));
  CHECK(has_own_state({.target = mailing, .services = redis, .enqueue = "rq enqueue -u $URL {job}"}));
  CHECK_FALSE(has_own_state({.pre_stop = {.command = {"/bin/sh", "-c", "nginx -s quit"}}}));
  CHECK(has_own_state({.pre_stop = {.command = {"/bin/sh", "-c", "curl localhost:{port}/quit"}}}));
  CHECK(has_own_state({.pre_stop = {.command = {"/bin/sh", "-c", "sleep 5"}}}));
  CHECK_FALSE(has_own_state({.dependencies = {{"cache", "localhost:6379"}}, .services = redis}));
  CHECK(has_own_state({.dependencies = {{"cache", "{redis}"}}, .services = redis}));
  CHECK_FALSE(has_own_state({.target = {.volumes = {"/srv/data:/data"}}}));
  CHECK(has_own_state({.target = {.volumes = {"/srv/data:/data:ro", "{tmp}:/run"}}}));
}

}  // namespace stopdrill::test

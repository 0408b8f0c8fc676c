#include "report/outputs.hpp"

#include <fcntl.h>
#include <pty.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <future>

#include "report/console.hpp"
#include "report/formats.hpp"
#include "report/masking/masking_observer.hpp"
#include "report/runs.hpp"
#include "report/scratch.hpp"
#include "text/error.hpp"

namespace stopdrill::test {
namespace {

std::string error_of(const std::function<void()>& act) {
  try {
    act();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

/// Points one of our descriptors elsewhere for the length of `act`, and closes `to`.
void redirected(int descriptor, int to, const std::function<void()>& act) {
  std::fflush(nullptr);
  const int saved = dup(descriptor);
  dup2(to, descriptor);
  close(to);
  act();
  dup2(saved, descriptor);
  close(saved);
}

std::string captured(int descriptor, const std::function<void()>& act) {
  const Scratch folder;
  redirected(descriptor, creat((folder / "out").c_str(), 0600), act);
  return contents_of(folder / "out");
}

/// What a console shows on a terminal, once `act` has made it show `awaited`.
std::string on_terminal(const std::string& awaited, const std::function<void(Console&)>& act) {
  int screen = -1, terminal = -1;
  REQUIRE(openpty(&screen, &terminal, nullptr, nullptr, nullptr) == 0);
  std::string shown;
  redirected(STDOUT_FILENO, terminal, [&] {
    Console console({}, 1);
    act(console);
    for (char c = 0; !has(shown, awaited) && read(screen, &c, 1) == 1;) shown += c;
  });
  close(screen);
  return shown;
}

}  // namespace

TEST_CASE("a bad path is found before the run, which leaves nothing behind") {
  const Scratch folder;
  const auto check = [](const Outputs& outputs) { return error_of([&] { outputs.check(); }); };
  CHECK(check({.reports = {{"json", folder / "a"},
                           {"junit", "/dev/null"},
                           {"markdown", "-"},
                           {"html", "/dev/null"}}})
            .empty());
  CHECK(has(check({.reports = {{"html", folder / "missing/a"}}}), "--html: cannot write"));
  CHECK(has(check({.reports = {{"json", folder / ""}}}), "Is a directory"));
  CHECK(has(check({.reports = {{"json", folder / "a"}, {"junit", folder / "./a"}}}), "--json and --junit"));
  CHECK(has(check({.reports = {{"json", "-"}, {"repro", "/dev/stdout"}}}), "standard output"));
  CHECK(folder.entries() == 0);
}

TEST_CASE("a report that cannot be finished keeps the old file and does not lose the others") {
  const Scratch folder;
  const Run run = run_of({abrupt(1000)});
  std::ofstream(folder / "json") << "old";
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{10'000, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string error = error_of([&] {
    Outputs{.reports = {{"json", folder / "json"}, {"junit", "/dev/full"}, {"markdown", folder / "md"}}}
        .write(run);
  });
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK(has(error, "--json"));
  CHECK(has(error, "No space left"));
  CHECK(contents_of(folder / "json") == "old");
  CHECK(contents_of(folder / "md") == markdown_report(run, false));
  CHECK(folder.entries() == 2);
}

TEST_CASE("a FIFO and a link are written through, not replaced") {
  const Scratch folder;
  const Run run = gate();
  REQUIRE(mkfifo((folder / "fifo").c_str(), 0600) == 0);
  std::ofstream(folder / "real") << "old";
  std::filesystem::create_symlink("real", folder / "link");
  const Outputs outputs{
      .reports = {{"json", folder / "fifo"}, {"junit", folder / "link"}, {"repro", folder / "repro"}}};
  outputs.check();
  auto read = std::async(std::launch::async, [&] { return contents_of(folder / "fifo"); });
  outputs.write(run);
  CHECK(read.get() == json_report(run));
  CHECK(contents_of(folder / "real") == junit_report(run));
  CHECK(access((folder / "repro").c_str(), X_OK) == 0);
}

TEST_CASE("a closed pipe stops neither the console nor the reports") {
  const Scratch folder;
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  close(ends[0]);
  redirected(STDOUT_FILENO, ends[1], [&] {
    Console({}, 5).report(gate());
    Outputs{.reports = {{"json", "-"}, {"html", folder / "html"}}}.write(gate());
  });
  CHECK(contents_of(folder / "html") == html_report(gate()));
}

TEST_CASE("the console lists scenarios in order, and makes way for a report") {
  const Run run = gate();
  const std::string shown = captured(STDERR_FILENO, [&] {
    Console console({.reports = {{"json", "-"}}}, run.scenarios.size());
    for (const std::size_t index : {1U, 0U, 3U}) console.finished(index, run.scenarios[index]);
    console.report(run);
  });
  CHECK(shown == terminal_report(run, false));
}

TEST_CASE("in a pipe only a long wait is told, once, and masked") {
  const char* environment[] = {"TOKEN=hunter2hunter2", nullptr};
  const std::string shown = captured(STDOUT_FILENO, [&] {
    Console console({}, 1);
    const Scenario scenario;
    const Secrets secrets({}, environment);
    MaskingObserver progress(secrets, {&scenario, 1}, console);
    progress.waiting({}, {DrillName::head}, "something brief");
    progress.ended({}, {DrillName::head});
    for (const DrillName drill : {DrillName::quiet, DrillName::handler})
      progress.waiting({}, {drill}, "/hunter2hunter2");
    const auto give_up = std::chrono::steady_clock::now() + 30s;
    while (lseek(STDOUT_FILENO, 0, SEEK_CUR) == 0 && std::chrono::steady_clock::now() < give_up)
      usleep(20'000);
  });
  CHECK(shown == "quiet: waiting for /[secret:TOKEN]\n");
}

TEST_CASE("a terminal gets live progress, and colour unless NO_COLOR is set") {
  const auto act = [](Console& console) { console.waiting({}, {DrillName::handler}, "the exit"); };
  setenv("TERM", "xterm", 1);
  unsetenv("NO_COLOR");
  CHECK(has(on_terminal("\r\x1b[K", act), "handler\x1b[0m"));
  setenv("NO_COLOR", "1", 1);
  CHECK(has(on_terminal("\r\x1b[K", act), "handler\r"));
}

}  // namespace stopdrill::test

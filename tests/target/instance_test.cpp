#include <filesystem>

#include "support/catch.hpp"
#include "target/environment.hpp"
#include "target/frames.hpp"
#include "target/log.hpp"

namespace stopdrill {
namespace {

using Lines = std::vector<std::string>;

TEST_CASE("a log is split into lines wherever its reads end") {
  const std::string_view output = "one\r\n\ntwo\nlast";
  for (std::size_t split = 0; split <= output.size(); ++split) {
    Lines heard;
    Log log([&](const Log::Line& line) { heard.push_back(line.text); });
    log.add(output.substr(0, split));
    log.add(output.substr(split));
    CHECK(log.tail() == Lines{"one", "", "two", "last"});
    CHECK(heard.size() == 3);
    log.end();
    CHECK(heard == log.tail());
  }
}

TEST_CASE("a log keeps its last lines, but announces all") {
  std::size_t heard = 0;
  Log log([&](const Log::Line&) { ++heard; });
  for (std::size_t i = 0; i < Log::most_lines + 7; ++i) log.add(std::to_string(i) + "\n");
  CHECK(heard == Log::most_lines + 7);
  CHECK(log.omitted() == 7);
  CHECK(log.lines().size() == Log::most_lines);
  CHECK(log.lines().front().text == "7");
}

TEST_CASE("a long line is cut, and its tail shows no part of a word") {
  Log log;
  log.add("token " + std::string(Log::longest_line, 'x'));
  log.add("more\nnext\n");
  CHECK(log.lines().front().text.size() == Log::longest_line);
  CHECK(log.lines().front().cut);
  CHECK(log.tail() == Lines{"token ...", "next"});
}

TEST_CASE("the frames of a container's output are unwrapped in pieces of any size") {
  const auto frame = [](char stream, const std::string& text) {
    return std::string{stream, 0, 0, 0, 0, 0, char(text.size() >> 8), char(text.size())} + text;
  };
  const std::string large(0x1ff, 'x');
  const std::string wire = frame(1, "out\n") + frame(2, "") + frame(2, large) + frame(1, "end");
  for (const std::size_t size : {1, 3, 8, 9, 1000}) {
    Frames frames;
    std::string output;
    for (std::size_t at = 0; at < wire.size(); at += size)
      frames.feed(std::string_view(wire).substr(at, size), [&](std::string_view text) { output += text; });
    CHECK(output == "out\n" + large + "end");
  }
}

struct Environments {
  Environments() {
    name_address(outside, "db", {.port = 5432});
    name_address(inside, "db", {.host = "172.17.0.1", .port = 5432});
  }
  Environment environment(const Program& program = {}) {
    return {loop, guardian, *targets.emplace_back(Target::of(program)), outside, inside};
  }

  Guardian guardian;
  Loop loop;
  Names outside, inside;
  std::vector<std::unique_ptr<Target>> targets;
};

TEST_CASE_METHOD(Environments,
                 "ports and folders are steady within an environment, and differ between them") {
  std::string folder;
  {
    Environment one = environment(), other = environment();
    for (const char* name : {"{port}", "{port2}", "{tmp}"}) {
      const std::string first = one.fill(name);
      CHECK(one.fill(name) == first);
      CHECK(other.fill(name) != first);
    }
    CHECK(one.fill("{port}") != one.fill("{port2}"));
    folder = one.fill("{tmp}");
    CHECK(std::filesystem::status(folder).permissions() == std::filesystem::perms::owner_all);
  }
  CHECK_FALSE(std::filesystem::exists(folder));
}

TEST_CASE_METHOD(Environments, "only known placeholders are filled") {
  CHECK(environment({.port = 8080})
            .fill(R"({"port": {port}, "a": {}} ${port} {portal} {db.host} {db} {port)") ==
        R"({"port": 8080, "a": {}} ${port} {portal} 172.17.0.1 172.17.0.1:5432 {port)");
}

TEST_CASE_METHOD(Environments, "a hook gets the addresses of this machine, and its failure is told") {
  Environment hooks = environment();
  const HookResult failed = hooks.run_shell("echo {db}; echo error >&2; exit 15", 30s);
  CHECK(failed.failure == "exited 15");
  CHECK(failed.output == Lines{"127.0.0.1:5432", "error"});
  CHECK(hooks.run_shell("kill $$", 30s).failure == "died of SIGTERM");
  CHECK(hooks.run_shell("true", 30s).failure.empty());
  CHECK(hooks.run_shell("sleep 600", 20ms).failure.starts_with("did not finish"));
}

}  // namespace
}  // namespace stopdrill

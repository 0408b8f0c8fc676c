#include <sys/wait.h>

#include <cstdlib>

#include "files.hpp"
#include "scenario/options.hpp"
#include "scenario/read.hpp"

using namespace stopdrill;

namespace {

/// Runs the program in a folder of its own. No case here gets as far as starting a target.
struct CommandLine : Files {
  std::string output;

  int stopdrill(const std::string& arguments) {
    const std::string line =
        "cd '" + folder + "' && '" BINARY_DIR "/stopdrill' " + arguments + " >output 2>&1";
    const int status = std::system(line.c_str());
    output = read("output");
    return WEXITSTATUS(status);
  }

  std::string read(const std::string& name) const { return read_file(folder + "/" + name, 1 << 20); }
};

}  // namespace

TEST_CASE_METHOD(CommandLine, "the help has every option") {
  REQUIRE(stopdrill("run --help") == 0);
  for (const Option& option : options())
    if (option.on_command_line()) check_has(output, "--" + std::string(option.name) + " ");
}

TEST_CASE_METHOD(CommandLine, "a bad command line exits 2 and names the cause") {
  const std::pair<std::string, std::string> cases[] = {
      {"rn", "did you mean 'run'?"},
      {"run", "nothing to test"},
      {"run --method POST -- app", "did you mean --request?"},
      {"run --grace 1 -- app", "--grace: 1 needs a unit"},
      {"run --grace -- app", "--grace: needs a value"},
      {"run --path --via nginx -- app", "--path: needs a value"},
      {"run -d a -d b -- app", "--data: was given twice"},
      {"run --json missing/run.json -- app", "--json"},
      {"run node server.js", "put -- before it"},
      {"compare --command app", "two targets or more"},
      {"report", "usage: stopdrill report"},
  };
  for (const auto& [arguments, message] : cases) {
    CHECK(stopdrill(arguments) == 2);
    check_has(output, message);
  }
}

TEST_CASE_METHOD(CommandLine, "a bad command line is not echoed with its secrets") {
  for (const char* arguments :
       {"run --tokn=hunter2hunter2 -- app", "run -H Authorization: hunter2hunter2 -- app",
        "run --env TOKEN=hunter2hunter2 --grace hunter2hunter2 -- app"}) {
    CHECK(stopdrill(arguments) == 2);
    CHECK(output.find("hunter2") == std::string::npos);
  }
}

TEST_CASE_METHOD(CommandLine, "init writes a file that means what the options did, and overwrites nothing") {
  REQUIRE(
      stopdrill("init -t 1 -c4 --data= -H 'A: [b,c]' --signal -TERM,int --strict --after 'test ${X} = \"a\"' "
                "-- app -- '{port}' '' null") == 0);
  const Scenario scenario = load_scenarios({folder + "/stopdrill.yaml"}, {}).at(0);
  CHECK(scenario.target.command == Words{"app", "--", "{port}", "", "null"});
  CHECK((scenario.grace == 1s && scenario.concurrency == 4 && scenario.request().data == "" &&
         scenario.strict));
  CHECK((scenario.request().headers == Words{"A: [b,c]"} && scenario.after == "test ${X} = \"a\""));
  CHECK(scenario.signals == std::vector{Signal::term, Signal::interrupt});

  const std::string first = read("stopdrill.yaml");
  CHECK(stopdrill("init -- other") == 2);
  CHECK(read("stopdrill.yaml") == first);
}

TEST_CASE_METHOD(CommandLine, "init writes variables in place of secrets, short ones too") {
  REQUIRE(stopdrill("init -H 'Authorization: Bearer hunter2hunter2' --env DB_PASSWORD=hunter3 -- app") == 0);
  const std::string file = read("stopdrill.yaml");
  CHECK((file + output).find("hunter") == std::string::npos);
  check_has(file, "Authorization: Bearer ${AUTHORIZATION}");
  check_has(file, "DB_PASSWORD=${DB_PASSWORD}");
}

TEST_CASE_METHOD(CommandLine, "init hides a common password only where it is the password") {
  REQUIRE(stopdrill("init -H X-Pin:123 --before 'mysql -proot' -- root --password root") == 0);
  const std::string file = read("stopdrill.yaml");
  for (const char* part :
       {"X-Pin:${X_PIN}", "mysql -p${MYSQL_PASSWORD}", "[root, --password, \"${PASSWORD}\"]"})
    check_has(file, part);
}

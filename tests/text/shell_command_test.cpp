#include "text/placeholders.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "support/catch.hpp"
#include "support/needs.hpp"

using namespace stopdrill;

namespace {

using Words = std::vector<std::string>;

/// Each way that a shell could take it for more than text would change what is printed.
const std::string awkward = "a  'b' \"c\" $(echo d) `echo e` $$ \\n * ; {v} #\nEOF\nf";

Words filled(const Words& command) {
  return fill_command(command, [](std::string_view name) -> std::optional<std::string> {
    if (name == "v") return awkward;
    if (name == "empty") return "";
    if (name == "port") return "8080";
    return std::nullopt;
  });
}

std::string output_of(Words command) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const pid_t child = ::fork();
  if (child == 0) {
    ::dup2(ends[1], STDOUT_FILENO);
    ::dup2(ends[1], STDERR_FILENO);
    ::execvp(words[0], words.data());
    ::_exit(127);
  }
  ::close(ends[1]);
  std::string output;
  for (char byte = 0; ::read(ends[0], &byte, 1) == 1;) output += byte;
  ::close(ends[0]);
  ::waitpid(child, nullptr, 0);
  return output;
}

}  // namespace

TEST_CASE("a value reaches a script as it is, however the placeholder is quoted") {
  NEEDS("bash");
  const std::string shell = GENERATE("/bin/sh", "bash");
  const std::string v = awkward;
  const std::pair<std::string, std::string> cases[] = {
      {"printf '<%s>' {v}", "<" + v + ">"},
      {"printf '<%s>' \"{v}\"", "<" + v + ">"},
      {"printf '<%s>' '{v}'", "<" + v + ">"},
      {"printf '<%s>' x{v}y \"it's {v}\" '[\"{v}\"]'", "<x" + v + "y><it's " + v + "><[\"" + v + "\"]>"},
      {"printf '<%s>' {empty} \\'{v}\\\"", "<><'" + v + "\">"},
      {"printf '<%s>' \"$(printf %s '{v}' \"{v}\" {v}) {v}\"", "<" + v + v + v + " " + v + ">"},
      {"printf '<%s>' \"`printf %s {v}`{v}\"", "<" + v + v + ">"},
      {"printf '<%s>' \"${unset:-{v}}\" \"\\{port}\"", "<" + v + "><\\8080>"},
      {"# it's {v}\nprintf '<%s>' a#'{v}'", "<a#" + v + ">"},
      {"case x in x) (printf %s {v});; esac", v},
      {"f() { printf %s {v}; }; set -- x; f y", v},
      {"echo $(( ({port} + 1) << 1 )) '{port}'", "16162 8080\n"},
      {"echo $(( {v} ))", "a value in $(( )) is not a number\n"},
      {"cat <<EOF; printf %s {v}\nit's {v} $((1 + 1))\nEOF\nprintf %s '{v}'", "it's " + v + " 2\n" + v + v},
      {"cat <<'EOF'\n$host \\ `x` \"{v}\"\nEOF", "$host \\ `x` \"" + v + "\"\n"},
      {"cat <<-A; cat <<\"B C\"\n\t{port}\n\tA\n$x {port}\nB C\n", "8080\n$x 8080\n"},
      {"port=1; echo ${port} {other} $# {port}", "1 {other} 0 8080\n"},
      {"echo {port}{port}{port}{port}{port}{port}{port}{port}{port}{empty}{port} | wc -c", "41\n"},
  };
  for (const auto& [script, expected] : cases) {
    CAPTURE(shell, script);
    CHECK(output_of(filled({shell, "-c", script})) == expected);
  }
}

TEST_CASE("a script keeps its own arguments") {
  CHECK(output_of(filled({"sh", "-ec", "echo $0 $* {port}", "name", "{port}", "b"})) == "name 8080 b 8080\n");
}

TEST_CASE("a command is changed no more than its placeholders need") {
  CHECK(filled({"leave", "-c", "{v}"}) == Words{"leave", "-c", awkward});
  const Words plain{"/bin/sh", "-c", "cat <<'EOF'\n{other}\nEOF"};
  CHECK(filled(plain) == plain);
}

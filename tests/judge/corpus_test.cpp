// Histories of real servers, judged again. A change in data/corpus/*.txt is a change of verdict.
// The first release ran fewer controls and did not record when a target slept, so many of its histories are
// inconclusive now.
#include <zlib.h>

#include <array>

#include "judge/judged.hpp"
#include "report/formats.hpp"
#include "report/golden.hpp"

namespace stopdrill::test {
namespace {

/// A file of JSON reports, one a line.
std::vector<Run> runs_in(const std::string& path) {
  gzFile file = gzopen(path.c_str(), "rb");
  REQUIRE(file);
  std::stringstream text;
  std::array<char, 65536> buffer{};
  for (int size = 0; (size = gzread(file, buffer.data(), buffer.size())) > 0;)
    text.write(buffer.data(), size);
  REQUIRE(gzclose(file) == Z_OK);
  std::vector<Run> runs;
  for (std::string line; std::getline(text, line);) runs.push_back(read_json_report(line));
  return runs;
}

}  // namespace

TEST_CASE("recorded histories get the verdicts that were chosen for them") {
  const std::string name = GENERATE("tests/data/corpus/first-release", "tests/data/corpus/current");
  std::string verdicts;
  for (const Run& run : runs_in(SOURCE_DIR "/" + name + ".jsonl.gz")) {
    for (const Result& saved : run.scenarios) {
      const std::string was = gist_of(saved), now = gist_of(judge(recording_of(saved)));
      verdicts += saved.scenario.name + " = " + now + (now == was ? "" : "    was " + was) + "\n";
    }
  }
  check_golden(name + ".txt", verdicts);
}

}  // namespace stopdrill::test

#include "e2e/sandbox.hpp"

namespace stopdrill::test {

TEST_CASE_METHOD(Sandbox, "the build rejects an include from a layer that is not allowed") {
  output_of("mkdir low high");
  write("low/file.hpp", "#include \"high/file.hpp\"\n");
  const auto check_with = [&](const std::string& allowed) {
    return shell(CMAKE_COMMAND " -DFOLDER=$PWD/low '-DALLOWED=" + allowed +
                 "' -P \"$SOURCE/harness/check_includes.cmake\"");
  };
  CHECK(check_with("low;high").code == 0);
  const Ended refused = check_with("low");
  CHECK(refused.code != 0);
  CHECK(refused.says("may not use high/"));
}

}  // namespace stopdrill::test

#include "e2e/sandbox.hpp"

namespace stopdrill::test {

TEST_CASE_METHOD(Sandbox, "servers drawn at random get the verdicts that their traits call for") {
  NEEDS("go", "nginx", "node", "python3");
  const Ended soak =
      shell(R"("$SOURCE/scripts/soak" generated --build "$BUILD" --seed 1 --draws 12 --at-once 3 --no-load)");
  INFO(soak.out << soak.err);
  CHECK(soak.code == 0);
  CHECK(soak.says("| **all** | 12 | 12 |"));
}

}  // namespace stopdrill::test

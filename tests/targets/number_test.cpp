#include "parts/number.hpp"

#include "support/catch.hpp"

namespace stopdrill::target {

TEST_CASE("a job id is a short number, so it cannot name a file outside the folder") {
  CHECK(is_job_id("012345678"));
  for (const char* text : {"", "../1", "1/2", "-1", "1\n", "0000000000000000001"}) {
    CAPTURE(text);
    CHECK_FALSE(is_job_id(text));
  }
}

}  // namespace stopdrill::target

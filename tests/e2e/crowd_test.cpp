#include "e2e/sandbox.hpp"

namespace stopdrill::test {
namespace {

/// Takes a baseline at a -c below and above the size of a crowd, for each combination of `keys`.
struct BothWays : Sandbox {
  void run(const std::string& keys) const {
    write("both.yaml", "command: node raw.js\ndrill: quiet\n" + keys + "\n  concurrency: [8, 257]\n");
    CHECK(shell("stopdrill run --json run.json both.yaml").code == inconclusive);
  }

  void check_alike() const {
    check_report(
        R"([.scenarios[] | [.drills[0].requests[] | {wire, curl, status, length, digest, close_notice}]]
                    | every(range(0; length; 2) as $i | .[$i:$i + 2]; .[0] == .[1] and (.[0] | length) == 2))");
  }
};

}  // namespace

TEST_CASE_METHOD(Sandbox, "a thousand requests are each accounted for") {
  NEEDS("jq", "can:ulimit -n 2048");
  const std::string crowd = "-c 1000 --drill handler --path '/slow?ms=2000' -- stopdrill-target ";
  check_all(
      {{crowd + "drain",
        pass,
        "",
        {},
        {R"(drill("handler") | .in_flight == 1000 and .outcomes.completed >= 1000)"}},
       {crowd + "abrupt", fail, "dropped", {}, {R"(drill("handler").outcomes["empty-reply"] >= 1000)"}}});
}

TEST_CASE_METHOD(BothWays, "a crowd reads each kind of response as libcurl does") {
  NEEDS("jq", "node");
  run("matrix:\n  path: [/, /pieces, /chunks, /large, /until-close, /hints, /empty, /nothing, /reset, /short,"
      " /short-reset, /short-chunks]");
  check_alike();
  check_report("[.scenarios[].drills[0].requests[0].curl] | unique == [0, 18, 52, 56]");
}

TEST_CASE_METHOD(BothWays, "a crowd sends the request that libcurl does") {
  NEEDS("jq", "node");
  run("path: /echo\nmatrix:\n  header: ['X-A: b', 'Host: api', 'Accept:']");
  check_alike();
  run("path: /echo\ndata: a=b\nmatrix:\n  header: ['X-A: b', 'Content-Type: text/plain']");
  check_alike();
}

TEST_CASE_METHOD(Sandbox, "a crowd blames no shutdown for an answer that it cannot read") {
  NEEDS("jq", "node");
  check(
      {"-c 257 --drill quiet --path /bare-lines -- node raw.js", inconclusive, "", {"not strict HTTP/1.1"}});
}

TEST_CASE_METHOD(Sandbox, "a crowd works over TLS, through nginx, and on streams") {
  NEEDS("jq", "nginx", "node", "openssl", "can:ulimit -n 2048");
  output_of(R"(cp "$SOURCE"/scenarios/protocols/servers/* . && sh certificate.sh .)");
  const std::string crowd = "-c 300 --drill handler ";
  const std::string sse = crowd + "--protocol sse --path /events -- node sse.js ";
  const std::string proxied = crowd + "--via nginx --path '/slow?ms=1500' -- stopdrill-target ";
  check_all({
      {crowd + "--protocol https --path /slow -- node https.js close-all .", fail, "dropped"},
      {crowd + "--path /slow -- node server.js on-signal=cut-head", fail, "truncated"},
      {proxied + "drain"},
      {proxied + "abrupt", fail, "dropped", {"502"}},
      {sse + "drain"},
      {sse + "abrupt", fail, "truncated"},
  });
}

}  // namespace stopdrill::test

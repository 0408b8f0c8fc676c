// libcurl sends ordinary requests, and a large load is written on our own connections. Both must agree.
#include "e2e/sandbox.hpp"

namespace stopdrill::test {
namespace {

/// Takes a baseline at a -c below and above the limit of a large load, for each combination of `keys`.
struct BothPaths : Sandbox {
  void run(const std::string& keys) const {
    write("both.yaml", "command: node raw.js\ndrill: quiet\n" + keys + "\n  concurrency: [8, 257]\n");
    CHECK(shell("stopdrill run --json run.json both.yaml").code == inconclusive);
  }

  void check_alike() const {
    check_report(
        R"([.scenarios[] | [.drills[0].requests[] | {wire, curl, status, length, digest, close_notice, detail}]]
                    | every(range(0; length; 2) as $i | .[$i:$i + 2]; .[0] == .[1] and (.[0] | length) == 2))");
  }
};

}  // namespace

TEST_CASE_METHOD(Sandbox, "a thousand requests are each accounted for") {
  NEEDS("jq", "can:ulimit -n 2048");
  const std::string load = "-c 1000 --drill handler --path '/slow?ms=2000' -- stopdrill-target ";
  check_all(
      {{load + "drain",
        pass,
        "",
        {},
        {R"(drill("handler") | .in_flight == 1000 and .outcomes.completed >= 1000)"}},
       {load + "abrupt", fail, "dropped", {}, {R"(drill("handler").outcomes["empty-reply"] >= 1000)"}}});
}

TEST_CASE_METHOD(BothPaths, "a large load reads each kind of response as libcurl does") {
  NEEDS("jq", "node");
  run("matrix:\n  path: [/, /pieces, /chunks, /large, /until-close, /hints, /empty, /nothing, /reset, /short,"
      " /short-reset, /short-chunks, /half-status, /short-head, /short-head-reset, /only-hints, "
      "/until-reset, /not-http]");
  check_alike();
  check_report("[.scenarios[].drills[0].requests[0].curl] | unique == [0, 1, 18, 52, 56]");
}

TEST_CASE_METHOD(BothPaths, "a large load sends the request that libcurl does") {
  NEEDS("jq", "node");
  run("path: /echo\nmatrix:\n  header: ['X-A: b', 'Host: api', 'Accept:']");
  check_alike();
  run("path: /echo\ndata: a=b\nmatrix:\n  header: ['X-A: b', 'Content-Type: text/plain', 'Transfer-Encoding: "
      "chunked']");
  check_alike();
  run("matrix:\n  path: ['/echo/é?q=é', /echo/../a]");
  check_alike();
}

TEST_CASE_METHOD(BothPaths, "a large load accepts the careless responses that libcurl accepts") {
  NEEDS("jq", "node");
  run("matrix:\n  path: [/bare-lines, /bare-chunks, /no-reason, /odd-headers, /two-lengths]");
  check_alike();
  check_report(R"(every(.scenarios[].drills[0].requests[]; .wire == "completed" and .length == 2))");
}

TEST_CASE_METHOD(Sandbox, "a chunked upload is held, and the readiness check announces no body") {
  NEEDS("jq");
  const std::string upload =
      "--drill upload --path /upload -d some-data -H 'Transfer-Encoding: chunked' -- stopdrill-target ";
  check_all({{upload + "drain"}, {upload + "abrupt", fail, "dropped"}});
}

TEST_CASE_METHOD(Sandbox, "both paths check the certificate against the same authority and name") {
  NEEDS("jq", "node", "openssl");
  // A certificate that is not a root, and whose issuer is unknown.
  output_of(R"(mkdir ca && sh "$SOURCE"/scenarios/protocols/servers/certificate.sh ca &&
               openssl req -x509 -CA ca/cert.pem -CAkey ca/key.pem -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 \
                 -nodes -days 1 -subj /CN=api -keyout key.pem -out cert.pem 2>/dev/null)");
  const std::string server = " --cacert cert.pem --path /slow -- node server.js tls=plain";
  check_all({
      {"-H 'Host: api' --drill handler" + server},
      {"-H 'Host: api' --drill upload" + server,
       pass,
       "",
       {},
       {R"(drill("upload").outcomes.completed >= 8)"}},
      {"-H 'Host: other'" + server, cannot_run, "", {"certificate"}},
      {"-H 'Host: api' --cert key.pem" + server, cannot_run, "", {"cannot use", "key.pem for TLS"}},
  });
}

TEST_CASE_METHOD(Sandbox, "a large load works over TLS, through nginx, and on streams") {
  NEEDS("jq", "nginx", "node", "openssl", "can:ulimit -n 2048");
  output_of(R"(cp "$SOURCE"/scenarios/protocols/servers/* . && sh certificate.sh .)");
  const std::string load = "-c 300 --drill handler ";
  const std::string sse = load + "--protocol sse --path /events -- node sse.js ";
  const std::string proxied = load + "--via nginx --path '/slow?ms=1500' -- stopdrill-target ";
  check_all({
      {load + "--protocol https --path /slow -- node https.js close-all .", fail, "dropped"},
      {load + "--path /slow -- node server.js on-signal=cut-head", fail, "truncated"},
      {proxied + "drain"},
      {proxied + "abrupt", fail, "dropped", {"502"}},
      {sse + "drain"},
      {sse + "abrupt", fail, "truncated"},
  });
}

}  // namespace stopdrill::test

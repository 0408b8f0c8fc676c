#include "e2e/sandbox.hpp"

namespace stopdrill::test {
namespace {

struct Protocols : Sandbox {
  Protocols() { output_of(R"(cp "$SOURCE"/scenarios/protocols/servers/* .)"); }
  void make_certificate() const { output_of("sh certificate.sh ."); }
};

const std::string grpc = " --protocol grpc --path /example.Work/Slow -- /usr/bin/python3 grpc_server.py ";
const std::string websocket = " --protocol websocket -d hello -- /usr/bin/python3 websocket_server.py ";
const std::string sse = " --protocol sse --path /events -- node sse.js ";

}  // namespace

TEST_CASE_METHOD(Protocols, "TLS and HTTP/2 go through nginx") {
  NEEDS("jq", "nginx", "node", "openssl");
  make_certificate();
  const std::string via = "--via nginx --path /slow --protocol ";
  check_all({
      {via + "https -- node https.js drain ."},
      {via + "https -- node https.js close-all .", fail, "dropped"},
      {via + "h2 -- node http2.js drain ."},
      {via + "h2 -- node http2.js destroy .", fail, "dropped"},
      {via + "h2c -- node http2.js drain"},
      {via + "h2c -- node http2.js destroy", fail, "dropped"},
  });
}

TEST_CASE_METHOD(Protocols, "gRPC and streams go through nginx") {
  NEEDS("jq", "nginx", "node", "python:grpc", "python:websockets");
  check_all({
      {"--via nginx" + grpc + "drain"},
      {"--via nginx --drill handler" + grpc + "cancel", fail, "wrong-response"},
      {"--via nginx" + websocket + "drain"},
      {"--via nginx" + websocket + "abrupt", fail, "unclean-close"},
      {"--via nginx" + sse + "drain"},
      {"--via nginx" + sse + "abrupt", fail, "truncated"},
  });
}

TEST_CASE_METHOD(Protocols, "a stream that stays open through a reload is no loss") {
  NEEDS("jq", "node");
  output_of("echo 'process.on(\"SIGHUP\", () => {})' >reloads.js");
  const std::string reload = "--drill reload --protocol sse --path /events -- node ";
  check_all({
      {reload + "--require ./reloads.js sse.js drain"},
      {reload + "sse.js drain", fail, "refused-while-routed truncated", {"instead of reloading"}},
  });
}

TEST_CASE_METHOD(Sandbox, "a Unix socket is reached directly and through nginx") {
  NEEDS("jq", "nginx");
  const auto on = [](const std::string& strategy) {
    return " --path '/slow?ms=300' -- stopdrill-target " + strategy + " --unix-socket {tmp}/http.sock";
  };
  const std::string proved = R"(drill("handler") | .in_flight == 8 and (.listener | startswith("unix:")))";
  check_all({
      {on("drain"), pass, "", {}, {proved}},
      {"--via nginx --unix-socket {tmp}/http.sock" + on("drain"), pass, "", {}, {proved}},
      {"--via nginx --unix-socket {tmp}/http.sock" + on("abrupt"), fail, "dropped", {"502"}, {proved}},
      {"--unix-socket here.sock -- stopdrill-target drain --unix-socket here.sock"},
  });
}

TEST_CASE_METHOD(Protocols, "certificates are checked and presented as in curl") {
  NEEDS("jq", "nginx", "node", "openssl");
  make_certificate();
  output_of("mkdir other && sh certificate.sh other && cat cert.pem key.pem >both.pem");
  const std::string https = " --protocol https --path /slow -- node server.js tls=";
  check_all({
      {"--cacert cert.pem" + https + "plain"},
      {"--cacert cert.pem --protocol h2 --path /slow -- node http2.js drain ."},
      {"--cert cert.pem --key key.pem" + https + "mutual"},
      {"--cert both.pem" + https + "mutual"},
      {"--via nginx --cacert cert.pem --cert cert.pem --key key.pem" + https + "mutual"},
      {"--cacert other/cert.pem" + https + "plain", cannot_run, "", {"certificate"}},
      {"--cacert other/cert.pem --protocol h2 -- node http2.js drain .", cannot_run, "", {"certificate"}},
      {https + "mutual", cannot_run, "", {"certificate"}},
  });
}

TEST_CASE_METHOD(Protocols, "a target that speaks something else is told apart, with the option to give") {
  NEEDS("jq", "node", "openssl", "python:grpc", "python:websockets");
  make_certificate();
  check_all({
      {"-- node https.js drain .", cannot_run, "", {"--protocol https"}},
      {"-- node http2.js drain .", cannot_run, "", {"--protocol h2"}},
      {"-- node http2.js drain", cannot_run, "", {"--protocol h2c"}},
      {"-- /usr/bin/python3 grpc_server.py drain", cannot_run, "", {"--protocol grpc"}},
      {"-- /usr/bin/python3 websocket_server.py drain", cannot_run, "", {"--protocol websocket"}},
      {"--protocol https -- stopdrill-target drain", cannot_run, "", {"give --protocol http,"}},
      {"--protocol h2c -- stopdrill-target drain", cannot_run, "", {"give --protocol http,"}},
      {"--protocol websocket -- stopdrill-target drain", inconclusive, "", {"not a WebSocket upgrade"}},
      {"--protocol sse -- stopdrill-target drain", inconclusive, "", {"text/event-stream"}},
      {"--path /events -- node sse.js drain", cannot_run, "", {"--protocol sse"}},
  });
}

}  // namespace stopdrill::test

#include "history/secrets.hpp"

#include "history/fields.hpp"
#include "report/formats.hpp"
#include "report/golden.hpp"
#include "report/runs.hpp"

namespace stopdrill::test {
namespace {

Secrets secrets_of(const Scenario& scenario, const char* variable = nullptr) {
  const char* environment[] = {variable, nullptr};
  return {{&scenario, 1}, environment};
}

Secrets inherited(const char* variable) { return secrets_of({}, variable); }

}  // namespace

TEST_CASE("a secret is found wherever a scenario holds it, and its mask names the place") {
  const std::pair<Scenario, std::string> cases[] = {
      {{.headers = {"Authorization: Bearer hunter2hunter2"}}, "AUTHORIZATION"},
      {{.headers = {"authorization: Basic Ym9iOmh1bnRlcjJodW50ZXIy"}}, "AUTHORIZATION_PASSWORD"},
      {{.headers = {"X-Api-Key:hunter2hunter2"}}, "X_API_KEY"},
      {{.headers = {"Cookie: theme=dark; sid=hunter2hunter2"}}, "COOKIE_SID"},
      {{.path = "/a?page=2&access_token=hunter2hunter2&b=1"}, "ACCESS_TOKEN"},
      {{.data = "Content-Disposition: form-data; name=\"passwd\"\r\n\r\nhunter2hunter2\r\n"}, "PASSWD"},
      {{.data = "pwd=hunter2hunter2"}, "PASSWORD"},
      {{.data = "user=bob&password=hunter2hunter2"}, "PASSWORD"},
      {{.data = R"({"user": {"clientSecret" : "hunter2hunter2"}})"}, "CLIENT_SECRET"},
      {{.target = {.command = {"api", "--password", "hunter2hunter2"}}}, "PASSWORD"},
      {{.target = {.command = {"api", "--token=hunter2hunter2"}}}, "TOKEN"},
      {{.target = {.command = {"api", "--hook=http://h/?sig=hunter2hunter2"}}}, "SIG"},
      {{.target = {.env = {{"PGPASSWORD", "hunter2hunter2"}}}}, "PGPASSWORD"},
      {{.target = {.env = {{"DB", "postgres://bob:hunter2hunter2@db/app"}}}}, "DB_PASSWORD"},
      {{.services = {{"redis", {.command = {"redis-server", "--requirepass", "hunter2hunter2"}}}}},
       "REQUIREPASS"},
      {{.enqueue = "push --api-key 'hunter2hunter2' {job}"}, "API_KEY"},
      {{.after = "curl -H 'X-Auth-Token: hunter2hunter2' localhost"}, "X_AUTH_TOKEN"},
  };
  for (const auto& [scenario, name] : cases)
    CHECK(secrets_of(scenario).mask("<hunter2hunter2>") == "<[secret:" + name + "]>");
}

TEST_CASE("a mask prefers the user's own variable, and two values never share one") {
  const Secrets secrets =
      secrets_of({.path = "/?token=second-value", .headers = {"Authorization: Bearer first-value"}},
                 "TOKEN=first-value");
  CHECK(secrets.mask("first-value second-value") == "[secret:TOKEN] [secret:TOKEN_2]");
}

TEST_CASE("what only looks like a secret is left alone") {
  for (const char* variable :
       {"PWD=/home/someone", "OLDPWD=/home/someone", "SSH_AUTH_SOCK=/home/someone", "KEYBOARD=/home/someone",
        "GIT_AUTHOR=/home/someone", "TOKEN_FILE=/home/someone"})
    CHECK(inherited(variable).mask("/home/someone") == "/home/someone");
  CHECK(inherited("TOKEN=7 chars").mask("7 chars") == "7 chars");

  const Scenario scenario{.target = {.command = {"api", "--key", "tls/file.pem", "--auth", "--verbose-log"}},
                          .path = "/?author=shakespeare",
                          .headers = {"Idempotency-Key: order-{n}"},
                          .after = "check --password $DB_PASSWORD"};
  const Secrets secrets = secrets_of(scenario);
  for_each_string(scenario, [&](const std::string& text, const auto&) { CHECK(secrets.mask(text) == text); });
}

TEST_CASE("an echo is masked however it is encoded") {
  const Secrets secrets = inherited("TOKEN=p@ss \"w/rd\"é");
  for (const char* echo : {"p%40ss%20%22w%2Frd%22%C3%A9", "p%40ss+%22w%2Frd%22%C3%A9", R"(p@ss \"w/rd\"é)",
                           R"(p@ss \"w\/rd\"\u00e9)", "p@ss \x1b[1m\"w/rd\x1b[0m\"é"})
    CHECK(secrets.mask(echo) == "[secret:TOKEN]");
  CHECK(secrets_of({.path = "/?key=a%2Bb%2Fc%3Ddef"}).mask("a+b/c=def") == "[secret:KEY]");
  CHECK(inherited("SSH_KEY=first line\n  second line\n").mask("> second line") == "> [secret:SSH_KEY]");
}

TEST_CASE("secrets that overlap leave nothing between them") {
  CHECK(secrets_of({.path = "/?token=abcdefgh&secret=efghijklmn"}).mask("abcdefghijklmn") ==
        "[secret:TOKEN][secret:SECRET]");
}

TEST_CASE("no string of a run keeps a secret") {
  Run run = gate();
  for (Result& result : run.scenarios) {
    for_each_string(result, [](std::string& text, const auto&) { text += " hunter2hunter2"; });
    result.scenario.platform = "process";
  }
  JudgedDrill& history = run.scenarios[0].drills[0];
  history.tree[0].command = "node api.js --password hunter3hunter3";
  history.log = {{0s, "login hunter3hunter3"}, {0s, "token hunter2hu", true}};
  inherited("TOKEN=hunter2hunter2").mask(run);
  CHECK_FALSE(has(json_report(run), "hunter"));
  CHECK(history.log[1].text == "token [secret:TOKEN]");
}

TEST_CASE("a large or binary body is left out") {
  const auto kept = [](const std::string& body) {
    Run run = run_of({{.scenario = {.data = body}}});
    Secrets().mask(run);
    return run.scenarios[0].scenario.data;
  };
  CHECK(kept("{\"é\": 1}\n") == "{\"é\": 1}\n");
  CHECK(kept(std::string(20'000, 'x')) == "[20000 bytes left out]");
  CHECK(kept("\x89PNG") == "[4 bytes left out]");
}

}  // namespace stopdrill::test

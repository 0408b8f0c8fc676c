#include "report/masking/secrets.hpp"

#include <fmt/format.h>
#include "report/json_keys.hpp"

#include "report/formats.hpp"
#include "report/golden.hpp"
#include "report/masking/masking_observer.hpp"
#include "report/runs.hpp"
#include "scenario/files.hpp"

namespace stopdrill::test {
namespace {

Secrets secrets_of(const Scenario& scenario, const char* variable = nullptr) {
  const char* environment[] = {variable, nullptr};
  return {{&scenario, 1}, environment};
}

Secrets inherited(const char* variable) { return secrets_of({}, variable); }

/// The scenario as reports show it, and what is left of a line of its log.
std::pair<Scenario, std::string> reported(const Scenario& scenario, const std::string& line = "") {
  Result result = abrupt();
  result.scenario = scenario;
  result.drills[0].log = {{0s, line}};
  Run run = run_of({result});
  secrets_of(scenario).mask(run);
  return {run.scenarios[0].scenario, run.scenarios[0].drills[0].log[0].text};
}

}  // namespace

TEST_CASE("a secret is found wherever a scenario holds it, and its mask names the place") {
  const std::pair<Scenario, std::string> cases[] = {
      {{.requests = {{.headers = {"Authorization: Bearer hunter2hunter2"}}}}, "AUTHORIZATION"},
      {{.requests = {{.headers = {"authorization: Basic Ym9iOmh1bnRlcjJodW50ZXIy"}}}},
       "AUTHORIZATION_PASSWORD"},
      {{.requests = {{.headers = {"X-Api-Key:hunter2hunter2"}}}}, "X_API_KEY"},
      {{.requests = {{.headers = {"Cookie: theme=dark; sid=hunter2hunter2"}}}}, "COOKIE_SID"},
      {{.requests = {{.path = "/a?page=2&access_token=hunter2hunter2&b=1"}}}, "ACCESS_TOKEN"},
      {{.requests = {{.data = "Content-Disposition: form-data; name=\"passwd\"\r\n\r\nhunter2hunter2\r\n"}}},
       "PASSWD"},
      {{.requests = {{.data = "pwd=hunter2hunter2"}}}, "PASSWORD"},
      {{.requests = {{.data = "user=bob&password=hunter2hunter2"}}}, "PASSWORD"},
      {{.requests = {{.data = R"({"user": {"clientSecret" : "hunter2hunter2"}})"}}}, "CLIENT_SECRET"},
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

TEST_CASE("a password is found in each way of writing one, however short or common it is") {
  const std::string form = GENERATE(
      "user[name]=bob&user[password]=PW&x=1", "user%5Bpassword%5D=PW", R"({"tokens": ["PW", "other-one"]})",
      R"({"pin": PW, "a": 1})", "{'secret': 'PW'}", "password: PW\nuser: bob", "password = \"PW\"",
      R"([{"name": "password", "value": "PW"}])", "<login><password>PW</password></login>",
      "<wsse:Password Type=\"text\">PW</wsse:Password>", "<token><![CDATA[PW]]></token>",
      "<login password='PW'/>", "<property name=\"password\" value=\"PW\"/>",
      R"(mutation { login(user: "bob", password: "PW") { id } })",
      R"({"query": "mutation { login(password: \"PW\") { id } }"})", "bob:PW@tcp(db:3306)/app",
      "Server=db;Uid=bob;Pwd=PW;", "DRIVER=x;PWD=PW", "jdbc:oracle:thin:bob/PW@db:1521",
      "https://PW@git.test/a.git", "amqp://bob:PW@mq:5672/a?b=c@d", "redis://:PW@db",
      "curl -u bob:PW localhost", "curl -fsu 'bob:PW' localhost", "curl --user=bob:PW localhost",
      "curl -u PW: localhost", "mysql -h db -pPW app", "mysqladmin -p'PW' ping", "redis-cli -a PW ping",
      "sshpass -p PW ssh -p 22 db", "curl -H 'X-Token: PW' localhost");
  const std::string password = GENERATE("hunter2hunter2", "s3cr3t", "abc", "4711", "postgres");
  const auto with = [&](const std::string& value) {
    return std::string(form).replace(form.find("PW", form.find("PWD") + 1), 2, value);
  };
  const std::string text = with(password);
  CAPTURE(text);
  const Scenario shown = reported({.target = {.command = {"sh", "-c", text}, .env = {{"A", text}}},
                                   .requests = {{.data = text}},
                                   .after = text})
                             .first;
  const std::string start = with("[secret:").substr(0, with("\n\n").find("\n\n") + 8);
  for (const std::string& masked : {shown.target.command.at(2), shown.target.env.at(0).value,
                                    shown.request().data.value_or(""), shown.after}) {
    CAPTURE(masked);
    CHECK((masked.starts_with(start) && !has(masked, password)));
  }
}

TEST_CASE("a password in a URL or a connection string may hold its separators") {
  const auto masked = [](const std::string& text) { return secrets_of({.after = text}).mask(text); };
  for (const std::string password : {"a/b+c", "p@ss/w0rd", "12/y#z"})
    CHECK(masked("pg://bob:" + password + "x@db/app") == "pg://bob:[secret:URL_PASSWORD]@db/app");
  CHECK(masked("Uid=bob;Password=two words;a=b") == "Uid=bob;Password=[secret:PASSWORD];a=b");
}

TEST_CASE("a key is known by its shape, whatever its name") {
  const std::string stripe = std::string("sk_") + "live_" + std::string(24, 'a');
  for (const std::string key : {"Zx81Qp0LmN4vB7tR2yKc9dWe", "0123456789abcdef0123456789abcdef"})
    CHECK(secrets_of({.target = {.env = {{"BILLING", key}}}}).mask("<" + key + ">") == "<[secret:BILLING]>");
  CHECK(inherited("STRIPE_SK=abcdefghij").mask("abcdefghij") == "[secret:STRIPE_SK]");
  CHECK(reported({}, "key " + stripe + " for pg://bob:s3cr3t@db").second ==
        "key [secret:TOKEN] for pg://bob:[secret:URL_PASSWORD]@db");
}

TEST_CASE("a short password is masked as a word, and a common one only where it is the password") {
  const Scenario scenario{
      .target = {.command = {"postgres", "--password", "postgres"},
                 .env = {{"USER", "postgres"}, {"PGPASSWORD", "postgres"}, {"PASS", "s3cr3t"}}}};
  const auto [shown, line] = reported(scenario, "postgres took s3cr3t, not as3cr3ts: PGPASSWORD=postgres");
  CHECK(shown.target.command == Words{"postgres", "--password", "[secret:PASSWORD]"});
  CHECK(variables_of(shown.target) ==
        Words{"USER=postgres", "PGPASSWORD=[secret:PGPASSWORD]", "PASS=[secret:PASS]"});
  CHECK(line == "postgres took [secret:PASS], not as3cr3ts: PGPASSWORD=[secret:PGPASSWORD]");
}

TEST_CASE_METHOD(Files, "what a variable gave is left out, but a plain word only where it was written") {
  setenv("STOPDRILL_MODE", "drains", 1);
  setenv("STOPDRILL_N", "1", 1);
  setenv("STOPDRILL_TENANT", "acme-7f3k-eu", 1);
  const auto [shown, line] = reported(load(R"yaml(
command: [app, "${STOPDRILL_MODE}", "127.0.0.1:80", "v${STOPDRILL_N}"]
path: /a?ms=100&t=${STOPDRILL_TENANT}
env: {HOW: "${STOPDRILL_MODE}"}
)yaml"),
                                      "app drains; it drains 1 request of acme-7f3k-eu");
  CHECK(shown.target.command ==
        Words{"app", "[secret:STOPDRILL_MODE]", "127.0.0.1:80", "v[secret:STOPDRILL_N]"});
  CHECK(shown.request().path == "/a?ms=100&t=[secret:STOPDRILL_TENANT]");
  CHECK(variables_of(shown.target) == Words{"HOW=[secret:STOPDRILL_MODE]"});
  CHECK(line == "app [secret:STOPDRILL_MODE]; it drains 1 request of [secret:STOPDRILL_TENANT]");
  CHECK(shown.substitutions.empty());
}

TEST_CASE_METHOD(Files, "a variable that gives several words of a command has one mask") {
  setenv("STOPDRILL_TEST", "--level 'a b' -x", 1);
  CHECK(reported(load("command: app ${STOPDRILL_TEST} last")).first.target.command ==
        Words{"app", "[secret:STOPDRILL_TEST ...]", "last"});
}

TEST_CASE("the variable of a hook is masked in what the hook prints") {
  CHECK(secrets_of({.after = "check {env:BRANCH}"}, "BRANCH=fix/a$b").mask("no fix/a$b") ==
        "no [secret:BRANCH]");
}

TEST_CASE_METHOD(Files, "no value of a manifest's environment, an env file or a probe's header is shown") {
  write("compose.yaml", R"yaml(
services:
  a:
    image: a
    command: [app, "--region=${STOPDRILL_REGION}"]
    env_file: a.env
    environment: {AUTH_PROVIDER: keycloak}
    healthcheck: {test: [CMD, curl, -H, "X-Probe: open", "http://localhost/up"]}
)yaml");
  write(".env", "STOPDRILL_REGION=north\n");
  write("a.env", "LEVEL=debug\nBILLING=acme-7f3k-eu\n");
  const auto [shown, line] =
      reported(load("manifest: compose.yaml\nenv: {OWN: debug}"), "debug: keycloak has acme-7f3k-eu");
  CHECK(variables_of(shown.target) == Words{"OWN=debug", "LEVEL=[secret:LEVEL]", "BILLING=[secret:BILLING]",
                                            "AUTH_PROVIDER=[secret:AUTH_PROVIDER]"});
  CHECK(shown.target.command == Words{"app", "--region=[secret:STOPDRILL_REGION]"});
  CHECK(shown.ready_headers == Words{"X-Probe: [secret:X_PROBE]"});
  CHECK(line == "debug: keycloak has [secret:BILLING]");

  write("pod.yaml",
        "spec: {containers: [{image: a, args: [--zone=$(ZONE)], env: [{name: ZONE, value: west}]}]}");
  CHECK(reported(load("manifest: pod.yaml")).first.target.command == Words{"--zone=[secret:ZONE]"});
}

TEST_CASE("a mask prefers the user's own variable, and two values never share one") {
  const Secrets secrets = secrets_of(
      {.requests = {{.path = "/?token=second-value", .headers = {"Authorization: Bearer first-value"}}}},
      "TOKEN=first-value");
  CHECK(secrets.mask("first-value second-value") == "[secret:TOKEN] [secret:TOKEN_2]");
}

TEST_CASE("what only looks like a secret is left alone") {
  for (const char* variable :
       {"PWD=/home/someone", "OLDPWD=/home/someone", "SSH_AUTH_SOCK=/home/someone", "KEYBOARD=/home/someone",
        "GIT_AUTHOR=/home/someone", "TOKEN_FILE=/home/someone"})
    CHECK(inherited(variable).mask("/home/someone") == "/home/someone");
  CHECK(inherited("AUTH_PROVIDER=keycloak").mask("keycloak is up") == "keycloak is up");

  const Scenario scenario{
      .target = {.command = {"api", "--key", "tls/file.pem", "--auth", "--verbose-log"}},
      .requests = {{.path = "/?author=shakespeare", .headers = {"Idempotency-Key: order-{n}"}}},
      .after = "check --password $DB_PASSWORD"};
  const Secrets secrets = secrets_of(scenario);
  for_each_string(scenario, [&](const std::string& text, const auto&) { CHECK(secrets.mask(text) == text); });

  for (const std::string text :
       {"AUTH_PROVIDER=keycloak TOKEN_TTL=30m QUEUE_KEY=jobs USE_TOKEN=true MAX_TOKENS=4096",
        "curl http://localhost:8080/users/@bob?mail=a@b.test",
        "psql postgres://bob@db/app; git clone ssh://git@host/a", "mysql -h db && mkdir -pv data",
        "docker run -u 1000:1000 app", "redis-cli -a {env:PASSWORD} -p {redis.port}",
        "curl https://{env:TOKEN}@host -u \"bob:$PASSWORD\" -d token=$(cat file) -d \"secret=${SECRET:-}\"",
        "mutation($password: String!) { login(password: $password) }", R"(token=(\S+))",
        "java -Dhandler=AbstractHttp2ConnectionHandler", "/orders?id=Zx81Qp0LmN4vB7tR2yKc9dWe"})
    CHECK(secrets_of({.after = text}).mask(text) == text);
}

TEST_CASE("an echo is masked however it is encoded") {
  const Secrets secrets = inherited("TOKEN=p@ss \"w/rd\"é");
  for (const char* echo : {"p%40ss%20%22w%2Frd%22%C3%A9", "p%40ss+%22w%2Frd%22%C3%A9", R"(p@ss \"w/rd\"é)",
                           R"(p@ss \"w\/rd\"\u00e9)", "p@ss \x1b[1m\"w/rd\x1b[0m\"é"})
    CHECK(secrets.mask(echo) == "[secret:TOKEN]");
  for (const char* echo : {"a%2Fb%21%28c%29%2520", "a/b%21%28c%29%2520", "a%2Fb!(c)%2520", "a/b!(c) "})
    CHECK(inherited("TOKEN=a/b!(c)%20").mask(echo) == "[secret:TOKEN]");
  CHECK(secrets_of({.requests = {{.path = "/?key=a%2Bb%2Fc%3Ddef"}}}).mask("a+b/c=def") == "[secret:KEY]");
  CHECK(inherited("SSH_KEY=first line\n  second line\n").mask("> second line") == "> [secret:SSH_KEY]");
}

TEST_CASE("secrets that overlap leave nothing between them") {
  CHECK(secrets_of({.requests = {{.path = "/?token=abcdefgh&secret=efghijklmn"}}}).mask("abcdefghijklmn") ==
        "[secret:TOKEN][secret:SECRET]");
}

TEST_CASE("no string of a run keeps a secret") {
  Run run = gate();
  run.files = run.arguments = {"a"};
  for_each_string(run, [](std::string& text, const auto&) { text += " hunter2hunter2"; });
  for (Result& result : run.scenarios) result.scenario.platform = "process";
  JudgedDrill& history = run.scenarios[0].drills[0];
  history.tree[0].command = "node api.js --password hunter3hunter3";
  history.log = {{0s, "login hunter3hunter3"}, {0s, "token hunter2hu", true}};
  inherited("TOKEN=hunter2hunter2").mask(run);
  CHECK_FALSE(has(json_report(run), "hunter"));
  CHECK(history.log[1].text == "token [secret:TOKEN]");
}

TEST_CASE("progress is masked before it reaches the console") {
  struct Listener : Observer {
    std::string heard;
    void notice(const Scenario& scenario, const std::string& text) override { heard += scenario.name + text; }
    void waiting(const Scenario& scenario, const DrillSpec&, const std::string& what) override {
      heard += scenario.request().path + what;
    }
    void ended(const Scenario& scenario, const DrillSpec&) override { heard += scenario.name; }
    void finished(std::size_t, const Result& result) override { heard += result.reason + result.error; }
  } listener;
  const std::string secret = "hunter2hunter2";
  const Scenario scenario{.name = secret, .requests = {{.path = "/" + secret}}};
  const Secrets secrets = inherited("A_TOKEN=hunter2hunter2");
  MaskingObserver progress(secrets, {&scenario, 1}, listener);
  progress.notice(scenario, secret);
  progress.waiting(scenario, {}, secret);
  progress.ended(scenario, {});
  progress.finished(
      0, {.scenario = scenario, .error = " s3cr3t", .error_log = {"pg://bob:s3cr3t@db"}, .reason = secret});
  const std::string mask = "[secret:A_TOKEN]";
  CHECK(listener.heard == fmt::format("{0}{0}/{0}{0}{0}{0} [secret:URL_PASSWORD]", mask));
}

TEST_CASE("every request of a scenario is searched and masked") {
  const Request second{.path = "/?token=hunter2hunter2", .headers = {"X-Pin: 4711"}, .data = "\x89PNG"};
  const auto [shown, line] = reported({.requests = {{}, second}}, "got hunter2hunter2");
  CHECK(shown.request(1).path == "/?token=[secret:TOKEN]");
  CHECK(shown.request(1).headers == Words{"X-Pin: [secret:X_PIN]"});
  CHECK(shown.request(1).data == "[4 bytes left out]");
  CHECK(line == "got [secret:TOKEN]");
}

TEST_CASE("a large or binary body is left out") {
  const auto kept = [](const std::string& body) {
    Run run = run_of({{.scenario = {.requests = {{.data = body}}}}});
    secrets_of({}).mask(run);
    return run.scenarios[0].scenario.request().data;
  };
  CHECK(kept("{\"é\": 1}\n") == "{\"é\": 1}\n");
  CHECK(kept(std::string(20'000, 'x')) == "[20000 bytes left out]");
  CHECK(kept("\x89PNG") == "[4 bytes left out]");
}

}  // namespace stopdrill::test

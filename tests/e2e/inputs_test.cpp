#include "e2e/sandbox.hpp"

namespace stopdrill::test {

TEST_CASE_METHOD(Sandbox, "a variable reaches each hook as data") {
  write("a.yaml", R"yaml(
command: [stopdrill-target, drain]
drill: handler
path: /slow?ms=300
services:
  helper:
    command: [stopdrill-target, drain]
    before: test "${VALUE}" = "$VALUE"
before: test ${VALUE} = "$VALUE"
pre-stop: printf %s '${VALUE}' >{tmp}/seen
after: printf %s "$VALUE" | cmp - "{tmp}/seen"
)yaml");
  launcher = R"sh(env VALUE='a "b" $(touch ran); `touch ran` {port} '\''')sh";
  check({"a.yaml"});
  output_of("test ! -e ran && ! grep touch run.json");
}

TEST_CASE_METHOD(Sandbox, "a service named host keeps its placeholder") {
  write("a.yaml", R"yaml(
command: [stopdrill-target, drain]
drill: handler
path: /slow?ms=300
services: {host: {command: [stopdrill-target, drain]}}
after: test {host} = {host.host}:{host.port}
)yaml");
  check({"a.yaml"});
}

TEST_CASE_METHOD(Sandbox, "no report holds a value of a manifest or a variable, and the repro script works") {
  write("compose.yaml", "services: {app: {image: app, env_file: app.env, stop_grace_period: 7s}}");
  write("app.env", "BILLING=acme-7f3k-eu\n");
  write("a.yaml", R"yaml(
manifest: compose.yaml
command: [sh, -c, 'echo "for $BILLING"; test -n "$BILLING" && exec stopdrill-target abrupt']
drill: handler
path: /slow?ms=300&who=${WHO}
)yaml");
  launcher = "env WHO=walter";
  const Ended run =
      check({"--junit run.xml --html run.html --markdown run.md --repro run.sh a.yaml", fail, "dropped"});
  write("run.txt", run.out + run.err);
  output_of("! grep -e acme -e walter run.*");
  output_of("grep 'for \\[secret:BILLING]' run.json");
  CHECK(shell("WHO=walter sh run.sh").code == fail);
}

}  // namespace stopdrill::test

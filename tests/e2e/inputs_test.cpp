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

TEST_CASE_METHOD(Sandbox, "a container has {tmp} when only its pre-stop hook names it") {
  NEEDS("jq", "can:docker info");
  build_images();
  check(
      {"--drill handler --path /slow?ms=300 --pre-stop ': >{tmp}/x' --after 'test -e {tmp}/x' "
       "--image stopdrill-example:exec"});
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

TEST_CASE_METHOD(Sandbox, "a manifest's probe sends its headers, and a redirect means ready") {
  NEEDS("node");
  write("app.js", R"js(
const server = require("node:http").createServer((request, response) => {
  if (request.url === "/up") return response.writeHead(request.headers.host === "shop.test" ? 302 : 400).end();
  setTimeout(() => response.writeHead(200, { Connection: "close" }).end("done"), 300);
}).listen(process.env.PORT, "127.0.0.1");
process.on("SIGTERM", () => server.close());
)js");
  write("pod.yaml", R"yaml(
spec:
  containers:
    - readinessProbe: {httpGet: {path: /up, port: 80, httpHeaders: [{name: Host, value: shop.test}]}}
)yaml");
  check({"--manifest pod.yaml --lag 0 --drill handler -H 'Host: mine.test' -- node app.js"});
}

TEST_CASE_METHOD(Sandbox, "Compose's hook takes nothing from the grace period") {
  write("compose.yaml",
        "services: {app: {image: app, pre_stop: [{command: sleep 5}], stop_grace_period: 5s}}");
  check({"--manifest compose.yaml --drill handler --path /slow?ms=300 -- stopdrill-target drain"});
}

TEST_CASE_METHOD(Sandbox, "a pod cannot pass while its Service leads to a container that was not run") {
  write("pod.yaml", R"yaml(
kind: Service
metadata: {name: shop}
spec: {selector: {app: shop}, ports: [{port: 8080}]}
---
metadata: {labels: {app: shop}}
spec: {containers: [{name: app}, {name: proxy, ports: [{containerPort: 8080}]}]}
)yaml");
  const std::string run =
      "--manifest pod.yaml --container app --lag 0 --drill handler --path /slow?ms=300 -- stopdrill-target ";
  check_all({{run + "drain", inconclusive, "", {"the container proxy, which was not run"}},
             {run + "abrupt", fail, "dropped"}});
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

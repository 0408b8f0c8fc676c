#include <fmt/format.h>
#include <fmt/ranges.h>

#include "files.hpp"

using namespace stopdrill;

namespace {

constexpr const char* deployment = R"yaml(
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {LEVEL: debug}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 45
      securityContext: {runAsUser: 1000, runAsGroup: 2000}
      containers:
        - name: api
          image: api:1
          command: [/bin/api]
          args: ["--level=$(LEVEL)", "$$(LEVEL)", "$(OTHER)"]
          envFrom:
            - configMapRef: {name: settings}
          env:
            - {name: PORT, value: "8080"}
            - name: DB_PASSWORD
              valueFrom: {secretKeyRef: {name: db, key: password}}
          ports:
            - {name: metrics, containerPort: 9090}
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: healthz, port: http}
          lifecycle:
            stopSignal: SIGQUIT
            preStop:
              exec: {command: [/bin/sh, -c, sleep 5]}
        - name: proxy
          image: nginx
          lifecycle:
            preStop:
              exec: {command: [nginx, -s, quit]}
)yaml";

constexpr const char* compose = R"yaml(
x-common: &common
  init: true
  stop_signal: SIGHUP
services:
  web:
    <<: *common
    image: web:${TAG}
    command: serve --cost $$5
    stop_signal: SIGINT
    stop_grace_period: 1m30s
    ports: ["127.0.0.1:80:3000/tcp", "53:53/udp", {target: 9229}]
    env_file: web.env
    environment:
      - MODE=${STOPDRILL_TEST_UNSET:-production}
      - STOPDRILL_TEST_UNSET
    healthcheck:
      test: curl -f http://localhost:3000/up || exit 1
    pre_stop:
      - command: ./leave now
    volumes: [data:/data]
)yaml";

std::string notes_of(const Scenario& scenario) { return fmt::format("{}", fmt::join(scenario.notes, "\n")); }

}  // namespace

TEST_CASE_METHOD(Files, "a Kubernetes workload gives the container and how it is stopped") {
  write("m.yaml", deployment);
  const Scenario scenario = load("manifest: m.yaml\ncontainer: api");
  CHECK((scenario.platform == "kubernetes" && scenario.target.image == "api:1" &&
         scenario.target.user == "1000:2000"));
  CHECK(scenario.target.entrypoint == Words{"/bin/api"});
  CHECK(scenario.target.command == Words{"--level=debug", "$(LEVEL)", "$(OTHER)"});
  CHECK(variables_of(scenario.target) == Words{"LEVEL=debug", "PORT=8080"});
  CHECK((scenario.target.port == 8080 && scenario.ready == "/healthz" && scenario.grace == 45s));
  CHECK(scenario.signals == std::vector{Signal::quit});
  CHECK(scenario.pre_stop.command == Words{"/bin/sh", "-c", "sleep 5"});
  check_has(notes_of(scenario), "DB_PASSWORD was left unset: it comes from secretKeyRef db");
  check_has(notes_of(scenario), "the container proxy was not run");
}

TEST_CASE_METHOD(Files, "what the user gives wins over the manifest") {
  write("m.yaml", deployment);
  const Scenario scenario = load(
      "manifest: m.yaml\ncontainer: shop/api\nimage: mine\ngrace: 2s\npre-stop: 1s\nplatform: ecs\n"
      "env: [DB_PASSWORD=x, LEVEL=warn]");
  CHECK((scenario.target.image == "mine" && scenario.grace == 2s && scenario.platform == "ecs"));
  CHECK((scenario.pre_stop.sleep == 1s && scenario.pre_stop.command.empty()));
  CHECK(variables_of(scenario.target) == Words{"DB_PASSWORD=x", "LEVEL=warn", "PORT=8080"});
  CHECK(scenario.target.command.at(0) == "--level=warn");
  CHECK(notes_of(scenario).find("DB_PASSWORD") == std::string::npos);
}

TEST_CASE_METHOD(Files,
                 "a local command is stopped as the manifest says, but never runs the container's hook") {
  write("m.yaml", deployment);
  const Scenario scenario = load("manifest: m.yaml\ncontainer: api\ncommand: ./api");
  CHECK((scenario.target.image.empty() && scenario.target.entrypoint.empty() && !scenario.target.port));
  CHECK((scenario.target.command == Words{"./api"} && scenario.ready == "/healthz" && scenario.grace == 45s));
  CHECK((scenario.pre_stop.sleep == 5s && scenario.pre_stop.command.empty()));
  CHECK(variables_of(scenario.target) == Words{"LEVEL=debug"});
  check_has(refusal("manifest: m.yaml\ncontainer: proxy\ncommand: ./api"), "not run on the host");
}

TEST_CASE_METHOD(Files, "a CronJob in a List is found, with its httpGet hook") {
  write("m.json", R"({"kind": "List", "items": [{"spec": {"jobTemplate": {"spec": {"template": {"spec":
      {"containers": [{"image": "a", "ports": [{"containerPort": 80}],
                       "lifecycle": {"preStop": {"httpGet": {"path": "/quit", "port": 80}}}}]}}}}}}]})");
  CHECK(load("manifest: m.json").pre_stop.get == "/quit");
}

TEST_CASE_METHOD(Files, "a Compose service gives the container and how it is stopped") {
  write("m.yaml", compose);
  write(".env", "TAG=7 # a comment\n");
  write("web.env",
        "# settings\r\nexport A='$x #y'\r\nB=\"v$TAG\"\r\nEMPTY=\r\nMODE=test\r\nPEM=\"a\r\nb\"\r\n");
  unsetenv("TAG");
  const Scenario scenario = load("manifest: m.yaml");
  CHECK((scenario.platform == "docker" && scenario.target.image == "web:7" && scenario.target.init));
  CHECK(scenario.target.command == Words{"serve", "--cost", "$5"});
  CHECK(variables_of(scenario.target) == Words{"A=$x #y", "B=v7", "EMPTY=", "MODE=production"});
  CHECK((scenario.target.port == 3000 && scenario.ready == "/up" && scenario.grace == 90s));
  CHECK(scenario.signals == std::vector{Signal::interrupt});
  CHECK(scenario.pre_stop.command == Words{"./leave", "now"});
  for (const char* name : {"STOPDRILL_TEST_UNSET was left unset", "'volumes' was not used", "PEM in"})
    check_has(notes_of(scenario), name);
}

TEST_CASE_METHOD(Files, "a manifest that cannot give a right run is refused") {
  const std::pair<std::string, std::string> cases[] = {
      {deployment, "choose with --container among: shop/api, shop/proxy"},
      {"kind: Service", "contains no Kubernetes workload"},
      {"services: {a: {build: .}}", "give --image"},
      {"services: {a: {image: a, ports: [1, 2]}}", "choose with --port among: 1, 2"},
      {"services: {a: {image: '${STOPDRILL_TEST_UNSET}'}}", "STOPDRILL_TEST_UNSET is not set"},
      {"spec: {containers: [{image: '{{ .Values.image }}'}]}", "is a template"},
      {"spec:\n  containers:\n  - image: {{ .Values.image }}", "render it first"},
      {"spec: {containers: [{image: a, lifecycle: {preStop: {tcpSocket: {port: 1}}}}]}", "Give --pre-stop"},
  };
  for (const auto& [manifest, message] : cases) {
    write("m.yaml", manifest);
    check_has(refusal("manifest: m.yaml"), message);
  }
}

TEST_CASE_METHOD(Files, "a manifest's probe keeps its headers, and accepts a redirect") {
  const std::string manifest = GENERATE(
      "spec: {containers: [{image: a, readinessProbe: {httpGet: {path: /up, port: 80, httpHeaders: "
      "[{name: Host, value: shop.test}, {name: X-Probe, value: a b}]}}}]}",
      "services: {a: {image: a, healthcheck: {test: \"curl -fs -H Host:shop.test --header 'X-Probe: a b' "
      "http://localhost/up || exit 1\"}}}",
      "services: {a: {image: a, healthcheck: {test: [CMD, curl, -H, 'Host: shop.test', -H, 'X-Probe: a b', "
      "'http://localhost/up']}}}");
  write("m.yaml", manifest);
  const Scenario scenario = load("manifest: m.yaml\nheader: {Host: mine}");
  CHECK(scenario.ready_headers == Words{"Host: shop.test", "X-Probe: a b"});
  CHECK((scenario.request().headers == Words{"Host: mine"} && scenario.last_ready_status() == 399));
  const Scenario own = load("manifest: m.yaml\nready: /own");
  CHECK((own.ready_headers.empty() && own.last_ready_status() == 299));
}

TEST_CASE_METHOD(Files, "a Knative Service gets Knative's port, hook and grace period") {
  const auto service = [&](const std::string& metadata, const std::string& spec,
                           const std::string& more = "") {
    write("m.yaml", "apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata: {" + metadata +
                        "}\nspec: {template: {spec: {" + spec + "}}}");
    return load("manifest: m.yaml\n" + more);
  };
  const std::string plain = "containers: [{image: a, readinessProbe: {httpGet: {path: /up}}}]";
  const Scenario usual = service("", plain);
  CHECK((usual.platform == "kubernetes" && usual.grace == 300s && usual.pre_stop.sleep == 32s));
  CHECK((usual.target.port == 8080 && usual.ready == "/up" && usual.doubts.empty()));
  CHECK(service("", plain + ", timeoutSeconds: 45").grace == 45s);
  CHECK(service("", plain, "lag: 10s").pre_stop.sleep == 40s);

  for (const Scenario& run : {service("annotations: {run.googleapis.com/ingress: all}", plain),
                              service("", plain + ", timeoutSeconds: 45", "platform: cloud-run")})
    CHECK((run.platform == "cloud-run" && run.grace_period() == 10s && run.pre_stop.sleep == 0s));

  const std::string two =
      "containers: [{name: a, image: a}, {name: b, image: b, ports: [{name: h2c, containerPort: 9000}]}]";
  const Scenario serving = service("", two, "container: b");
  CHECK((serving.target.port == 9000 && serving.protocol == Protocol::h2c && serving.doubts.empty()));
  check_has(service("", two, "container: a").doubts.at(0), "Knative sends traffic to the container b");
}

TEST_CASE_METHOD(Files, "a Service that leads to a container which is not run is a doubt") {
  const auto [service, receiver] = GENERATE(table<std::string, std::string>({
      {"selector: {app: shop}, ports: [{port: 80, targetPort: 8080}]", "proxy"},
      {"selector: {app: shop}, ports: [{port: 80, targetPort: front}]", "proxy"},
      {"selector: {app: shop}, ports: [{port: 8080}, {port: 8000}]", "proxy"},
      {"selector: {app: shop}, ports: [{port: 443}]", "tls"},
      {"selector: {app: shop}, ports: [{port: 80, targetPort: 8000}]", ""},
      {"selector: {app: shop}, ports: [{port: 80, targetPort: http}, {name: metrics, port: 8080}]", ""},
      {"selector: {app: shop, track: canary}, ports: [{port: 8080}]", ""},
      {"ports: [{port: 8080}]", ""},
  }));
  write("m.yaml", "kind: Service\nmetadata: {name: shop}\nspec: {" + service + R"yaml(}
---
kind: Deployment
spec:
  template:
    metadata: {labels: {app: shop, tier: web}}
    spec:
      initContainers: [{name: migrate, image: a}, {name: tls, image: a, restartPolicy: Always}]
      containers:
        - {name: proxy, image: a, ports: [{name: front, containerPort: 8080}]}
        - {name: app, image: a, ports: [{name: http, containerPort: 8000}]}
)yaml");
  CAPTURE(service);
  for (const std::string stand_in : {"", "command: ./app"}) {
    const Words doubts = load("manifest: m.yaml\ncontainer: app\n" + stand_in).doubts;
    REQUIRE(doubts.size() == (receiver.empty() ? 0 : 1));
    if (!doubts.empty()) check_has(doubts[0], "The Service shop sends traffic to the container " + receiver);
  }
}

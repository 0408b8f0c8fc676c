#include "target/engine.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "os/fd.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {
namespace fs = std::filesystem;
using nlohmann::json;

std::string environment_variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value && *value ? value : otherwise;
}

json object_in(const std::string& text) {
  json value = json::parse(text, nullptr, false);
  return value.is_object() ? value : json::object();
}

std::atomic<Instant> give_up_time = Instant::max();

/// libcurl calls the progress function at least once a second, also while nothing arrives.
CURLcode perform(Easy& easy, std::chrono::seconds timeout) {
  const curl_xferinfo_callback progress = [](void*, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<int>(Clock::now() >= give_up_time.load());
  };
  easy.set(CURLOPT_XFERINFOFUNCTION, progress);
  easy.set(CURLOPT_NOPROGRESS, 0L);
  easy.set(CURLOPT_TIMEOUT, static_cast<long>(timeout.count()));
  return easy.perform();
}

/// The address and the certificates' folder, found in the order that the docker command uses.
std::pair<std::string, std::string> find_engine() {
  const fs::path config = environment_variable("DOCKER_CONFIG", environment_variable("HOME") + "/.docker");
  if (const auto host = environment_variable("DOCKER_HOST"); !host.empty())
    return {host, environment_variable("DOCKER_TLS_VERIFY").empty()
                      ? ""
                      : environment_variable("DOCKER_CERT_PATH", config)};

  const auto context = environment_variable(
      "DOCKER_CONTEXT", object_in(read_start(config / "config.json")).value("currentContext", ""));
  if (context.empty() || context == "default") return {"unix:///var/run/docker.sock", ""};
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(config / "contexts/meta", error)) {
    const json meta = object_in(read_start(entry.path() / "meta.json"));
    if (meta.value("Name", "") != context) continue;
    const fs::path tls = config / "contexts/tls" / entry.path().filename() / "docker";
    return {meta.value("/Endpoints/docker/Host"_json_pointer, ""), fs::exists(tls, error) ? tls : ""};
  }
  throw cannot_run("there is no Docker context '" + context + "': see `docker context ls`");
}

}  // namespace

const Engine& Engine::current() {
  static const Engine engine;
  return engine;
}

void Engine::give_up_at(Instant deadline) { give_up_time = deadline; }

Engine::Engine() {
  std::tie(endpoint_, certificates_) = find_engine();
  if (endpoint_.starts_with("tcp://")) {
    host_ = endpoint_.substr(6, endpoint_.rfind(':') - 6);
    std::erase_if(host_, [](char c) { return c == '[' || c == ']'; });
  } else if (!endpoint_.starts_with("unix://")) {
    throw cannot_run(
        "the Docker engine at '" + endpoint_ +
        "' cannot be used: set DOCKER_HOST to a unix:// or tcp:// address (ssh -L can forward one)");
  }

  // No one version suits every engine: 20.10 stops at 1.41, and 29.0 starts at 1.44.
  Easy ping;
  prepare(ping, "GET", "/_ping", "", [](std::string_view) {});
  const CURLcode code = perform(ping, 20s);
  curl_header* newest = nullptr;
  if (curl_easy_header(ping.get(), "Api-Version", 0, CURLH_HEADER, -1, &newest) != CURLHE_OK) {
    if (endpoint_.starts_with("unix://") && ::access(endpoint_.c_str() + 7, W_OK) != 0 && errno == EACCES)
      throw cannot_run("permission denied on the Docker socket " + endpoint_ +
                       ": join the docker group, or set DOCKER_HOST to an engine of your own");
    throw cannot_run("no Docker engine answers at " + endpoint_ +
                     (code ? std::string(" (") + curl_easy_strerror(code) + ")" : "") +
                     ": start Docker, or set DOCKER_HOST");
  }
  version_ = "/v" + std::min<std::string>(newest->value, "1.44");

  const json info = call("GET", "/info").require("describe the Docker engine");
  utsname ours{};
  ::uname(&ours);
  local_ = endpoint_.starts_with("unix://") && info.value("Name", "") == ours.nodename &&
           info.value("KernelVersion", "") == ours.release &&
           info.value("SecurityOptions", json()).dump().find("rootless") == std::string::npos;
}

void Engine::prepare(Easy& easy, const char* method, const std::string& path, const std::string& body,
                     Sink sink) const {
  std::string base = "http://docker";
  if (endpoint_.starts_with("unix://"))
    easy.set(CURLOPT_UNIX_SOCKET_PATH, endpoint_.substr(7));
  else
    base = (certificates_.empty() ? "http://" : "https://") + endpoint_.substr(6);
  if (!certificates_.empty()) {
    easy.set(CURLOPT_CAINFO, certificates_ + "/ca.pem");
    easy.set(CURLOPT_SSLCERT, certificates_ + "/cert.pem");
    easy.set(CURLOPT_SSLKEY, certificates_ + "/key.pem");
  }
  easy.set(CURLOPT_URL, base + version_ + path);
  easy.set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  easy.set(CURLOPT_CUSTOMREQUEST, method);
  if (method == std::string_view("POST")) {
    easy.add_header("Content-Type: application/json");
    easy.set(CURLOPT_COPYPOSTFIELDS, body);
  }
  easy.receive_body(std::move(sink));
}

Engine::Reply Engine::call(const char* method, const std::string& path, const std::string& body) const {
  Reply reply;
  Easy easy;
  prepare(easy, method, path, body, [&](std::string_view bytes) { reply.body += bytes; });
  if (const CURLcode code = perform(easy, 120s))
    throw cannot_run("lost the Docker engine at " + endpoint_ + ": " + curl_easy_strerror(code));
  reply.status = easy.info(CURLINFO_RESPONSE_CODE);
  return reply;
}

json Engine::Reply::require(const std::string& what) const {
  if (status >= 300) throw cannot_run("cannot " + what + ": " + message());
  return object_in(body);
}

std::string Engine::Reply::message() const { return object_in(body).value("message", body); }

Engine::Removal Engine::remove(const std::string& name) const {
  const long status = call("DELETE", "/containers/" + name + "?force=1&v=1").status;
  return status < 300 ? Removal::done : status == 404 ? Removal::no_such_container : Removal::failed;
}

}  // namespace stopdrill

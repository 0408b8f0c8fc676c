#include "target/container.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "os/cgroup.hpp"
#include "os/folder.hpp"
#include "os/port.hpp"
#include "os/processes.hpp"
#include "target/child.hpp"
#include "target/environment.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {
using nlohmann::json;

/// Under another runtime, such as gVisor's runsc or Kata, the pid that the engine gives is a sandbox's, and
/// the container's processes and sockets exist only inside that. Podman says `oci`.
bool runs_on_our_kernel(const std::string& runtime) {
  constexpr std::array known{"runc", "crun", "youki", "nvidia"};
  return runtime.empty() || runtime == "oci" ||
         std::ranges::any_of(known, [&](const char* name) { return runtime.find(name) != runtime.npos; });
}

/// The body of the engine's create call. `publish_on`, unless empty, is the host address for the port.
std::string container_spec(const Program& program, const std::string& publish_on) {
  json spec{{"Image", program.image}, {"Labels", {{"stopdrill", "1"}}}, {"AttachStdout", true},
            {"AttachStderr", true},   {"User", program.user},           {"WorkingDir", program.workdir}};
  if (!program.command.empty()) spec["Cmd"] = program.command;
  if (!program.entrypoint.empty()) spec["Entrypoint"] = program.entrypoint;
  for (const auto& [name, value] : program.env)
    spec["Env"].push_back(std::string(name).append("=").append(value));

  json& host = spec["HostConfig"];
  // We read the output as it comes; an endless one must not fill the engine's disk.
  host = {{"Init", program.init}, {"Binds", program.volumes}, {"LogConfig", {{"Type", "none"}}}};
  if (!program.network.empty()) host["NetworkMode"] = program.network;
  if (!publish_on.empty() && program.port) {
    const std::string port = std::to_string(*program.port) + "/tcp";
    spec["ExposedPorts"][port] = json::object();
    host["PortBindings"][port].push_back({{"HostIp", publish_on}, {"HostPort", ""}});
  }
  return spec.dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace

Container::Stream::Stream(Transfers& transfers, const std::string& path, const std::string& body,
                          Engine::Sink sink, std::function<void()> ended)
    : sink_(std::move(sink)) {
  Engine::current().prepare(easy_, "POST", path, body, sink_);
  transfers.add(easy_, [this, ended = std::move(ended)](CURLcode) {
    ended_ = true;
    ended();
  });
}

Container::Claim::Claim(const Guardian& guardian)
    : name("stopdrill-" + random_name()), entry(guardian, CleanupKind::container, name) {}

Container::Claim::~Claim() {
  try {
    if (Engine::current().remove(name) == Engine::Removal::failed) entry.leave_to_guardian();
  } catch (const std::exception&) {
    entry.leave_to_guardian();
  }
}

Container::Container(Loop& loop, const Guardian& guardian, const Program& program, Log::Reader reader)
    : Instance(program, std::move(reader)), loop_(loop),
      engine_(Engine::current()),
      claim_(guardian),
      host_network_(program.shares_network()),
      transfers_(loop) {
  address_ = Address::resolve(engine_.host(), 0);
  create(guardian, program);

  // Both begin before the start, so that a container which ends at once is still heard.
  output_ = std::make_unique<Stream>(
      transfers_, path("attach?stream=1&stdout=1&stderr=1"), "",
      [this](auto bytes) { frames_.feed(bytes, [this](std::string_view text) { log_.add(text); }); }, [this] { note_ending(); });
  wait_ = std::make_unique<Stream>(transfers_, path("wait?condition=next-exit"), "",
                                   [this](std::string_view bytes) { status_ += bytes; }, [this] { note_ending(); });
  loop_.within(10s, [&] { return output_->begun() && wait_->begun(); });
  engine_.ask("start a container of " + program.image, "POST", path("start"));
  locate();
}

Container::~Container() = default;

void Container::create(const Guardian& guardian, const Program& program) {
  const std::string publish_on = engine_.is_local() ? "" : address_.is_loopback() ? "127.0.0.1" : "0.0.0.0";
  const std::string spec = container_spec(program, publish_on);
  Guardian::Entry unborn(guardian, CleanupKind::unborn_container, claim_.name);
  Engine::Reply reply;
  try {
    reply = engine_.call("POST", "/containers/create?name=" + claim_.name, spec);
  } catch (const Error&) {
    unborn.leave_to_guardian();
    throw;
  }
  id_ = reply.require("create a container of " + program.image).value("Id", "");
}

json Container::inspect() const { return engine_.ask("inspect the container", "GET", path("json")); }

void Container::locate() {
  json found = inspect();
  json& network = found["NetworkSettings"];
  if (!engine_.is_local()) {
    for (const json& binding : network["Ports"][std::to_string(port_) + "/tcp"])
      address_.port = std::stoi(binding.value("HostPort", "0"));
    return;
  }
  address_.host.clear();
  for (const json& attachment : network["Networks"]) address_.host = attachment.value("IPAddress", "");
  was_running_ = found["State"].value("Running", false);
  known_address_.emplace(address_.host);
  if (runs_on_our_kernel(found["HostConfig"].value("Runtime", ""))) watch(found["State"].value("Pid", 0));
}

/// The engine numbers processes as its own PID namespace does. If we run in a container with the engine's
/// socket mounted, the same number may be a stranger's here.
bool Container::holds(int pid) const {
  return pid > 0 && !id_.empty() && cgroups_of(pid).find(id_) != std::string::npos;
}

void Container::watch(int pid) {
  // The handle comes before the check, so that it cannot be of a later process with that pid.
  ProcessHandle process(pid);
  if (!holds(pid)) return;
  pid_ = pid;
  process_ = std::move(process);
  if (Sockets::give_evidence()) sockets_ = Sockets::of(pid_);
  if (!process_) return;
  // The engine tells of the exit only after its own clean-up; the kernel tells at once.
  process_watch_.emplace(loop_, process_.descriptor(), Watch::readable, [this](auto) {
    died_ = Clock::now();
    process_watch_.reset();
  });
}

void Container::note_ending() {
  if (!wait_->ended() || !output_->ended()) return;
  const json status = json::parse(status_, nullptr, false);
  if (!status.contains("StatusCode")) throw cannot_run("lost the Docker engine while a container ran");
  Exit exit{.code = status["StatusCode"].get<int>()};
  if (exit.code != 0) exit.out_of_memory = inspect()["State"].value("OOMKilled", false);
  log_.end();
  known_address_.reset();
  gone_ = died_.value_or(Clock::now());
  ending_ = {*gone_, exit};
}

void Container::signal(Signal signal, Reach reach) {
  if (!died_ && !ending_ && !signal_directly(signal, reach)) signal_through_engine(signal, reach);
}

/// The same signal that the engine would send, some milliseconds sooner. False if we may not send it.
bool Container::signal_directly(Signal signal, Reach reach) {
  if (!process_ || !process_.signal(0)) return false;
  std::vector<ProcessHandle> others;
  if (reach == Reach::tree)
    for (const int pid : descendants_of(pid_)) {
      ProcessHandle other(pid);
      if (!holds(pid)) continue;
      if (!other.signal(0)) return false;
      others.push_back(std::move(other));
    }
  const auto send = [&](const ProcessHandle& process) {
    if (!process.signal(static_cast<int>(signal)))
      fail_to("send SIG" + name_of(signal) + " to the container");
  };
  send(process_);
  std::ranges::for_each(others, send);
  return true;
}

void Container::signal_through_engine(Signal signal, Reach reach) {
  const std::string number = std::to_string(static_cast<int>(signal));
  if (reach == Reach::tree && signal != Signal::kill)
    if (const auto failure = execute({"/bin/sh", "-c", "kill -" + number + " -1; true"}, Clock::now() + 10s); !failure.empty())
      throw cannot_run("cannot signal every process of the container: /bin/sh " + failure);
  const Engine::Reply reply = engine_.call("POST", path("kill?signal=" + number));
  // The engine also refuses to signal a container that has just ended.
  if (reply.status >= 300 && inspect()["State"].value("Running", false))
    reply.require("send SIG" + name_of(signal) + " to the container");
}

std::vector<int> Container::pids() {
  if (pid_ == 0 || died_) return {};
  auto found = descendants_of(pid_);
  found.insert(found.begin(), pid_);
  return found;
}

/// The server's end of a Unix connection lives in its client's network namespace, not in the container's.
Sockets* Container::sockets_at(const Address& server) {
  if (!server.is_unix()) return sockets();
  if (!our_sockets_) our_sockets_ = Sockets::of();
  return our_sockets_.get();
}

std::vector<Socket> Container::listeners() {
  if (!sockets_) return {};
  auto all = sockets_->listeners();
  if (host_network_) return held_by(pids(), std::move(all), port_);
  // 127.0.0.11 is the engine's own name server.
  std::erase_if(all, [](const Socket& socket) { return socket.local.host == "127.0.0.11"; });
  return all;
}

bool Container::accepts(const Address& listener) {
  // A published port would accept at once, whatever the server does.
  if (!engine_.is_local()) return true;
  // One that ended at once has no address. The engine will soon report its end.
  return was_running_ && accepts_connections(reach(listener));
}

Address Container::reach(const Address& listener) {
  if (!engine_.is_local()) return address_;
  // Out of sight, a Unix socket can be reached only in a folder that is mounted at the same path.
  if (listener.is_unix())
    return pid_ == 0 ? listener
                     : Address::unix_path("/proc/" + std::to_string(pid_) + "/root" + listener.host);
  if (host_network_) return local_address(listener);
  if (listener.is_loopback())
    throw cannot_run(
        "the server listens on " + listener.text() +
            ", the container's own loopback, which nothing outside can reach. Bind it to 0.0.0.0, "
            "as with this Dockerfile line if it reads HOST: ENV HOST=0.0.0.0",
        log_.tail());
  if (address_.host.empty()) throw cannot_run("the container has no network address: check --network");
  return {.host = address_.host, .port = listener.port};
}

std::string Container::run_hook(const std::vector<std::string>& command, Environment& environment, Instant deadline) {
  return execute(environment.fill_hook(command), deadline);
}

std::string Container::execute(const std::vector<std::string>& command, Instant deadline) {
  const json spec{{"Cmd", command}, {"AttachStdout", true}, {"AttachStderr", true}};
  const Engine::Reply made =
      engine_.call("POST", path("exec"), spec.dump(-1, ' ', false, json::error_handler_t::replace));
  if (made.status >= 300) return "could not start: " + made.message();
  const std::string exec = "/exec/" + json::parse(made.body).value("Id", "");

  Log said;
  Frames frames;
  const Stream output(transfers_, exec + "/start", "{}", [&](std::string_view bytes) {
    frames.feed(bytes, [&](std::string_view text) { said.add(text); });
  });
  // The output can end a moment before the exit code is recorded.
  json code;
  const auto finished = [&] {
    if (output.ended())
      code = engine_.ask("inspect a command in the container", "GET", exec + "/json")["ExitCode"];
    return code.is_number();
  };
  if (!loop_.until(finished, deadline)) return "did not finish in time";
  if (code == 0) return "";
  return "exited " + code.dump() + (said.tail().empty() ? "" : ": " + said.tail().back());
}

}  // namespace stopdrill

#include <array>
#include <nlohmann/json.hpp>

#include "os/folder.hpp"
#include "os/processes.hpp"
#include "target/container_address.hpp"
#include "target/engine.hpp"
#include "target/environment.hpp"
#include "target/frames.hpp"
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

/// An engine call whose answer comes over time.
class Stream {
 public:
  Stream(
      Transfers& transfers, const std::string& path, const std::string& body, Engine::Sink sink,
      std::function<void()> ended = [] {}) {
    Engine::current().prepare(easy_, "POST", path, body, std::move(sink));
    transfers.add(easy_, [this, ended = std::move(ended)](CURLcode) {
      ended_ = true;
      ended();
    });
  }
  bool begun() const { return ended_ || easy_.info(CURLINFO_RESPONSE_CODE) != 0; }
  bool ended() const { return ended_; }

 private:
  Easy easy_;
  bool ended_ = false;
};

/// Names a container, and removes it at the end, also if the constructor of Container throws.
struct ContainerOwner {
  explicit ContainerOwner(const Guardian& guardian) : entry(guardian, CleanupKind::container, name) {}
  ~ContainerOwner() {
    try {
      if (Engine::current().remove(name) == Engine::Removal::failed) entry.leave_to_guardian();
    } catch (...) {
      entry.leave_to_guardian();
    }
  }

  const std::string name = "stopdrill-" + random_name();
  Guardian::Entry entry;
};

/// On a local engine it is reached at its own address and watched in its own namespace, because Docker's port
/// proxy accepts too early and turns resets into clean closes. We look at its processes and sockets only when
/// they are proved to be its own, and on our kernel.
class Container : public Instance {
 public:
  explicit Container(const Setup& setup)
      : Instance(setup),
        loop_(setup.loop),
        owner_(setup.guardian),
        host_network_(setup.program.shares_network()) {
    create(setup.guardian, setup.program);

    // Both begin before the start, so that a container which ends at once still gives its output and status.
    output_ = std::make_unique<Stream>(
        transfers_, path("attach?stream=1&stdout=1&stderr=1"), "",
        [this](auto bytes) { frames_.feed(bytes, [this](std::string_view text) { log_.add(text); }); },
        [this] { note_ending(); });
    wait_ = std::make_unique<Stream>(
        transfers_, path("wait?condition=next-exit"), "",
        [this](std::string_view bytes) { status_ += bytes; }, [this] { note_ending(); });
    loop_.within(10s, [&] { return output_->begun() && wait_->begun(); });
    engine_.call("POST", path("start")).require("start a container of " + setup.program.image);
    locate();
  }

  void signal(Signal signal, Reach reach) override {
    if (!died_ && !ending_ && !signal_directly(signal, reach)) signal_through_engine(signal, reach);
  }

  std::vector<int> pids() override {
    if (pid_ == 0 || died_) return {};
    auto found = descendants_of(pid_);
    found.insert(found.begin(), pid_);
    return found;
  }

  Sockets* sockets() override { return sockets_.get(); }
  bool shares_network() const override { return host_network_; }

  /// The server's end of a Unix connection lives in its client's network namespace, not in the container's.
  Sockets* sockets_at(const Address& server) override {
    if (!server.is_unix()) return sockets();
    if (!our_sockets_) our_sockets_ = Sockets::of();
    return our_sockets_.get();
  }

  std::vector<Socket> listeners() override {
    if (!sockets_ || host_network_) return Instance::listeners();
    auto all = sockets_->listeners();
    // 127.0.0.11 is the engine's own name server.
    std::erase_if(all, [](const Socket& socket) { return socket.local.host == "127.0.0.11"; });
    return all;
  }

  bool accepts(const Address& listener) override {
    // A published port would accept at once, whatever the server does.
    if (!engine_.is_local()) return true;
    // One that ended at once has no address. The engine will soon report its end.
    return was_running_ && Instance::accepts(listener);
  }

  Address reach(const Address& listener) override {
    if (!engine_.is_local()) return address_;
    // Without its pid, a Unix socket can be reached only in a folder that is mounted at the same path.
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

  std::string run_hook(const std::vector<std::string>& command, Environment& environment,
                       Instant deadline) override {
    return execute(environment.fill_hook(command), deadline);
  }

 private:
  std::string path(const std::string& verb) const { return "/containers/" + owner_.name + "/" + verb; }
  json inspect() const { return engine_.call("GET", path("json")).require("inspect the container"); }

  void create(const Guardian& guardian, const Program& program) {
    const std::string publish_on = engine_.is_local() ? "" : address_.is_loopback() ? "127.0.0.1" : "0.0.0.0";
    const std::string spec = container_spec(program, publish_on);
    Guardian::Entry creating(guardian, CleanupKind::container_being_created, owner_.name);
    Engine::Reply reply;
    try {
      reply = engine_.call("POST", "/containers/create?name=" + owner_.name, spec);
    } catch (const Error&) {
      creating.leave_to_guardian();
      throw;
    }
    id_ = reply.require("create a container of " + program.image).value("Id", "");
  }

  void locate() {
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
  /// socket mounted, the same number may belong to another process here.
  bool has_process(int pid) const {
    return pid > 0 && !id_.empty() && cgroups_of(pid).find(id_) != std::string::npos;
  }

  void watch(int pid) {
    // The handle comes before the check, so that it cannot be of a later process with that pid.
    ProcessHandle process(pid);
    if (!has_process(pid)) return;
    pid_ = pid;
    process_ = std::move(process);
    if (Sockets::give_evidence()) sockets_ = Sockets::of(pid_);
    if (!process_) return;
    // The engine reports the exit only after its own clean-up; the kernel reports it at once.
    process_watch_.emplace(loop_, process_.descriptor(), Watch::readable, [this](auto) {
      died_ = Clock::now();
      process_watch_.reset();
    });
  }

  void note_ending() {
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

  /// The same signal that the engine would send, some milliseconds sooner. False if we may not send it.
  bool signal_directly(Signal signal, Reach reach) {
    if (!process_ || !process_.signal(0)) return false;
    std::vector<ProcessHandle> others;
    if (reach == Reach::tree)
      for (const int pid : descendants_of(pid_)) {
        ProcessHandle other(pid);
        if (!has_process(pid)) continue;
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

  void signal_through_engine(Signal signal, Reach reach) {
    const std::string number = std::to_string(static_cast<int>(signal));
    if (reach == Reach::tree && signal != Signal::kill) {
      const auto failure = execute({"/bin/sh", "-c", "kill -" + number + " -1; true"}, Clock::now() + 10s);
      if (!failure.empty())
        throw cannot_run("cannot signal every process of the container: /bin/sh " + failure);
    }
    const Engine::Reply reply = engine_.call("POST", path("kill?signal=" + number));
    // The engine also refuses to signal a container that has just ended.
    if (reply.status >= 300 && inspect()["State"].value("Running", false))
      reply.require("send SIG" + name_of(signal) + " to the container");
  }

  /// Runs a command inside it, and says how that failed, if it did.
  std::string execute(const std::vector<std::string>& command, Instant deadline) {
    const json spec{{"Cmd", command}, {"AttachStdout", true}, {"AttachStderr", true}};
    const Engine::Reply created =
        engine_.call("POST", path("exec"), spec.dump(-1, ' ', false, json::error_handler_t::replace));
    if (created.status >= 300) return "could not start: " + created.message();
    const std::string exec = "/exec/" + json::parse(created.body).value("Id", "");

    Log log;
    Frames frames;
    const Stream output(transfers_, exec + "/start", "{}", [&](std::string_view bytes) {
      frames.feed(bytes, [&](std::string_view text) { log.add(text); });
    });
    // The output can end a moment before the exit code is recorded.
    json code;
    const auto finished = [&] {
      if (output.ended())
        code = engine_.call("GET", exec + "/json").require("inspect a command in the container")["ExitCode"];
      return code.is_number();
    };
    if (!loop_.until(finished, deadline)) return "did not finish in time";
    if (code == 0) return "";
    return "exited " + code.dump() + (log.tail().empty() ? "" : ": " + log.tail().back());
  }

  Loop& loop_;
  const Engine& engine_ = Engine::current();
  ContainerOwner owner_;
  bool host_network_;
  std::string id_;
  bool was_running_ = false;  ///< Just after its start.
  int pid_ = 0;               ///< 0 if we cannot see its processes.
  Address address_ = Address::resolve(engine_.host(), 0);
  std::optional<ContainerAddress> known_address_;
  std::unique_ptr<Sockets> sockets_;
  std::unique_ptr<Sockets> our_sockets_;
  ProcessHandle process_;
  std::optional<Watch> process_watch_;
  std::optional<Instant> died_;
  Frames frames_;
  std::string status_;
  Transfers transfers_{loop_};
  std::unique_ptr<Stream> output_;
  std::unique_ptr<Stream> wait_;
};

}  // namespace

std::unique_ptr<Instance> start_container(const Instance::Setup& setup) {
  return std::make_unique<Container>(setup);
}

}  // namespace stopdrill

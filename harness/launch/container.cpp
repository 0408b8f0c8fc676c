#include "launch/container.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "launch/child.hpp"
#include "launch/image.hpp"
#include "os/folder.hpp"
#include "os/processes.hpp"
#include "text/error.hpp"

namespace stopdrill {
using nlohmann::json;

Container::Stream::Stream(Transfers& transfers, const std::string& path, const std::string& body,
                          Engine::Sink sink)
    : transfers_(transfers), sink_(std::move(sink)) {
  Engine::current().prepare(easy_, "POST", path, body, sink_);
  transfers_.add(easy_, [this](CURLcode) {
    over = true;
    if (on_over) on_over();
  });
}

Container::Claim::Claim(const Guardian& guardian)
    : name("stopdrill-" + random_name()), entry(guardian, Litter::container, name) {}

Container::Claim::~Claim() {
  try {
    Engine::current().remove(name);
  } catch (const Error&) {
    return;  // The engine has gone, which the drill reports.
  }
}

Container::Container(Loop& loop, const Guardian& guardian, const Program& program)
    : loop_(loop),
      engine_(Engine::current()),
      claim_(guardian),
      host_network_(program.shares_network()),
      transfers_(loop) {
  port_ = program.port.value_or(0);
  address_ = Address::resolve(engine_.host(), 0);
  const std::string publish_on = engine_.is_local() ? "" : address_.is_loopback() ? "127.0.0.1" : "0.0.0.0";
  {
    const std::string spec = container_spec(program, publish_on);
    const Guardian::Entry unborn(guardian, Litter::unborn_container, claim_.name);
    engine_.ask("create a container of " + program.image, "POST", "/containers/create?name=" + claim_.name,
                spec);
  }

  // Both begin before the start, so that a container which ends at once is still heard.
  output_ = std::make_unique<Stream>(
      transfers_, path("attach?stream=1&stdout=1&stderr=1"), "",
      [this](auto bytes) { frames_.feed(bytes, [this](std::string_view text) { log_.add(text); }); });
  wait_ = std::make_unique<Stream>(transfers_, path("wait?condition=next-exit"), "",
                                   [this](std::string_view bytes) { status_ += bytes; });
  output_->on_over = wait_->on_over = [this] { note_ending(); };
  loop_.within(10s, [&] { return output_->begun() && wait_->begun(); });
  engine_.ask("start a container of " + program.image, "POST", path("start"));
  locate();
}

Container::~Container() = default;

void Container::locate() {
  json found = engine_.ask("inspect the container", "GET", path("json"));
  json& network = found["NetworkSettings"];
  if (!engine_.is_local()) {
    for (const json& binding : network["Ports"][std::to_string(port_) + "/tcp"])
      address_.port = std::stoi(binding.value("HostPort", "0"));
    return;
  }
  address_.host.clear();
  for (const json& attachment : network["Networks"]) address_.host = attachment.value("IPAddress", "");
  pid_ = found["State"].value("Pid", 0);
  if (pid_ == 0) return;
  sockets_ = Sockets::of(pid_);
  // The engine tells of the exit only after its own clean-up; the kernel tells at once.
  process_ = Fd(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
  if (!process_) return;
  process_watch_.emplace(loop_, process_.get(), Watch::readable, [this](auto) {
    died_ = Clock::now();
    process_watch_.reset();
  });
}

void Container::note_ending() {
  if (!wait_->over || !output_->over) return;
  const json status = json::parse(status_, nullptr, false);
  if (!status.contains("StatusCode")) throw cannot_run("lost the Docker engine while a container ran");
  Exit exit{.code = status["StatusCode"].get<int>()};
  if (exit.code != 0)
    exit.out_of_memory =
        engine_.ask("inspect the container", "GET", path("json"))["State"].value("OOMKilled", false);
  log_.end();
  gone_ = died_.value_or(Clock::now());
  ending_ = {*gone_, exit};
}

void Container::signal(Signal signal, Reach reach) {
  if (died_ || ending_) return;
  const int number = static_cast<int>(signal);
  // The same kill(2) that the engine would make, some milliseconds sooner.
  if (pid_ != 0 && ::kill(pid_, 0) == 0) {
    for (const int pid : reach == Reach::tree ? pids() : std::vector{pid_}) ::kill(pid, number);
    return;
  }
  if (reach == Reach::tree && signal != Signal::kill)
    if (const auto failure =
            execute({"/bin/sh", "-c", "kill -" + std::to_string(number) + " -1; true"}, Clock::now() + 10s))
      throw cannot_run("cannot signal every process of the container: /bin/sh " + *failure);
  engine_.call("POST", path("kill?signal=" + std::to_string(number)));
}

std::vector<int> Container::pids() {
  if (pid_ == 0 || died_) return {};
  auto found = descendants_of(pid_);
  found.insert(found.begin(), pid_);
  return found;
}

std::vector<Socket> Container::listeners() {
  if (!engine_.is_local()) return {{.local = {.host = "0.0.0.0", .port = port_}}};
  if (!sockets_) return {};
  auto all = sockets_->listeners();
  if (host_network_) return held_by(pids(), std::move(all), port_);
  // 127.0.0.11 is the engine's own name server.
  std::erase_if(all, [](const Socket& socket) { return socket.local.host == "127.0.0.11"; });
  return all;
}

Address Container::reach(const Address& listener) {
  if (!engine_.is_local()) return address_;
  if (listener.is_unix())
    return Address::unix_path("/proc/" + std::to_string(pid_) + "/root" + listener.host);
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

std::optional<std::string> Container::execute(const std::vector<std::string>& command, Instant deadline) {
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
    if (output.over)
      code = engine_.ask("inspect a command in the container", "GET", exec + "/json")["ExitCode"];
    return code.is_number();
  };
  if (!loop_.until(finished, deadline)) return "did not finish in time";
  if (code == 0) return std::nullopt;
  return "exited " + code.dump() + (said.tail().empty() ? "" : ": " + said.tail().back());
}

}  // namespace stopdrill

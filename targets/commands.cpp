#include "commands.hpp"

#include <CLI/CLI.hpp>

#include "parts/number.hpp"
#include "queue/broker.hpp"
#include "strategies/strategies.hpp"

namespace stopdrill::target {
namespace {

void add_duration(CLI::App& app, const std::string& name, Duration& value, const std::string& help) {
  const auto read = [name, &value](const std::string& text) {
    const auto duration = parse_duration(text);
    if (!duration) throw CLI::ValidationError(name, "'" + text + "' is not a duration, such as 300ms or 5s");
    value = *duration;
  };
  app.add_option_function<std::string>(name, read, help)->type_name("DURATION")->default_str(spell(value));
}

void add_address(CLI::App& app, const std::string& name, const std::string& variable, std::string& value,
                 const std::string& help) {
  const auto check = [](const std::string& text) {
    const auto colon = text.rfind(':');
    const bool valid = colon != std::string::npos && colon > 0 && parse_number(text.substr(colon + 1), 65535);
    return valid ? "" : "'" + text + "' is not HOST:PORT";
  };
  app.add_option(name, value, help)->type_name("HOST:PORT")->envname(variable)->check(check);
}

void server_options(CLI::App& app, Options& options) {
  app.add_option("--port", options.port, "0 takes a free one")->envname("PORT")->check(CLI::Range(0, 65535));
  app.add_option("--host", options.host, "The address to listen on")->envname("HOST");
  app.add_option("--unix-socket", options.unix_socket, "Listen on this path instead");
  app.add_option_function<int>(
      "--listen-fd", [&](int fd) { options.listen_fd = fd; }, "Use this inherited listening socket instead");
}

void timeout_option(CLI::App& app, Options& options) {
  add_duration(app, "--timeout", options.timeout, "How long the drain may take");
}

void delay_option(CLI::App& app, Options& options) {
  add_duration(app, "--delay", options.delay, "How long to go on serving after the signal");
}

void workers_option(CLI::App& app, Options& options) {
  app.add_option("--workers", options.workers, "How many processes serve")->check(CLI::Range(1, 256));
}

void registry_options(CLI::App& app, Options& options) {
  add_address(app, "--redis", "REDIS", options.redis, "The Redis that is the registry");
  app.add_option("--key", options.key, "The key that exists while this server is registered");
  add_duration(app, "--heartbeat", options.heartbeat, "How often the key is set again");
}

void queue_options(CLI::App& app, Options& options) {
  add_address(app, "--broker", "BROKER", options.broker, "A broker that speaks STOMP 1.2");
  app.add_option("--queue", options.queue, "The queue's name");
}

void worker_options(CLI::App& app, Options& options) {
  queue_options(app, options);
  app.add_option("--slots", options.slots, "How many jobs run at once")->check(CLI::Range(1, 10'000));
  add_duration(app, "--job-time", options.job_time, "The time between a job's two steps");
  app.add_option("--dir", options.dir, "Where the steps leave ID.uploaded and ID.recorded")
      ->check(CLI::ExistingDirectory);
}

void job_option(CLI::App& app, Options& options) {
  const auto check = [](const std::string& id) {
    return is_job_id(id) ? "" : "'" + id + "' is not a number";
  };
  app.add_option("id", options.job, "The job's id, of up to 18 digits")->required()->check(check);
}

int enqueue(const Options& options) {
  Broker broker(options);
  broker.enqueue(options.job);
  broker.disconnect();
  return 0;
}

}  // namespace

const std::vector<Command> commands{
    {"abrupt", "Has no handler", abrupt, {server_options}},
    {"panic", "Takes the closed listener for fatal; exits 2", panic, {server_options}},
    {"unawaited", "Starts to drain, but exits at once", unawaited, {server_options}},
    {"cancel", "Cancels its handlers, which answer 500", cancel, {server_options}},
    {"deaf", "Ignores the signal", deaf, {server_options}},
    {"sleepy", "Serves for --delay, then exits", sleepy, {server_options, delay_option}},
    {"drain", "Closes the listener, finishes its requests", drain, {server_options}},
    {"deadline", "Drains for at most --timeout, else exits 1", deadline, {server_options, timeout_option}},
    {"lame-duck", "Fails /healthz, serves for --delay, drains", lame_duck, {server_options, delay_option}},
    {"prefork", "Passes the signal on, waits for its workers", prefork, {server_options, workers_option}},
    {"handoff", "On HUP, gives its socket to a new process", handoff, {server_options}},
    {"registered",
     "Drains, stops its heartbeat, deregisters",
     registered,
     {server_options, registry_options}},
    {"stale", "Deregisters while its heartbeat runs", stale, {server_options, registry_options}},
    {"worker-abrupt", "Has no handler; acknowledges on receipt", worker_abrupt, {worker_options}},
    {"worker-unsubscribe",
     "Unsubscribes, finishes, acknowledges too late",
     worker_unsubscribe,
     {worker_options}},
    {"worker-drain", "Finishes and acknowledges, then disconnects", worker_drain, {worker_options}},
    {"enqueue", "Puts one job in the workers' queue", enqueue, {queue_options, job_option}},
};

}  // namespace stopdrill::target

#include "scenario/options.hpp"

#include <array>
#include <span>

#include "scenario/fields.hpp"
#include "scenario/limits.hpp"

namespace stopdrill {
namespace {

using enum Option::Form;
using enum Option::Scope;

template <class Owner, class T>
Owner owner_of(T Owner::*);

/// Connects an option to its field, and to its key in the JSON report. `read` gives the value of the field or
/// of one item in it. If it takes the field's owner too, it sets the field itself.
template <auto member, auto read, class Owner = decltype(owner_of(member))>
constexpr OptionField<Owner> field(std::string_view json_key) {
  return {json_key, member, [](Owner& owner, const Value& value) {
            if constexpr (std::is_invocable_v<decltype(read), Owner&, const Value&>) {
              read(owner, value);
            } else if constexpr (std::is_assignable_v<decltype(owner.*member), decltype(read(value))>) {
              owner.*member = read(value);
            } else {
              (owner.*member).clear();
              for (const Value& item : each(value)) (owner.*member).push_back(read(item));
            }
          }};
}

template <int least, int most>
int between(const Value& value) {
  return integer_of(value, least, most);
}

Via via_of(const Value& value) { return choice_of<Via>(value, "value"); }
Protocol protocol_of(const Value& value) { return choice_of<Protocol>(value, "protocol"); }
Words usual_signals() { return {"TERM", "INT", "HUP", "QUIT", "KILL", "USR1", "USR2", "WINCH"}; }

// clang-format off
constexpr auto target_options = std::to_array<Option>({
  {"name", "TEXT", "The scenario's name in reports. Default: the file's name, or the command.",
   field<&Scenario::name, text_of>("name")},
  {"port", "N", "The port that the target listens on; for an image, the port inside the container. Default: a free "
   "port, passed in PORT and {port}, or else the port that the target opens.", field<&Program::port, port_of>("port")},
  {"unix-socket", "FILE", "Connect to the target at this Unix socket.",
   field<&Scenario::unix_socket, file_of>("unix_socket")},
  {"ready", "PATH", "The target is ready when a GET of this path returns 2xx. Default: when / returns any status but "
   "502, 503 or 504.", field<&Scenario::ready, path_of>("ready")},
  {"start-timeout", "D", "How long the target may take to become ready. Default: 30s.",
   field<&Scenario::start_timeout, positive_duration_of>("start_timeout_ms")},
  {"env", "NAME=VALUE", "Set an environment variable for the target.", field<&Program::env, add_variables>("env"), pairs},
  {"cwd", "DIR", "The folder in which the target and the hooks run. Default: the scenario file's folder, or the "
   "current folder.", field<&Program::cwd, folder_of>("cwd")},
  {"before", "COMMAND", "A shell command to run before each instance starts.", field<&Program::before, text_of>("before")},
  {"via", "NAME", "Send requests straight to the target, or through an nginx that stopdrill starts. Default: direct.",
   field<&Scenario::via, via_of>("via"), one, anywhere, 0, words_of<Via>},
  {"dependency", "NAME=HOST:PORT", "Put a relay in front of a database, cache or other service, so that stopdrill can "
   "delay its replies. Give the target {NAME} as the address.",
   field<&Scenario::dependencies, add_dependencies>("dependencies"), pairs},
});

constexpr auto container_options = std::to_array<Option>({
  {"image", "IMAGE", "Run the target as a container. A command, if given, replaces the image's CMD.",
   field<&Program::image, text_of>("image")},
  {"init", "", "Run an init process as PID 1, as docker run --init does.", field<&Program::init, flag_of>("init"), flag},
  {"entrypoint", "COMMAND", "Replace the image's ENTRYPOINT.", field<&Program::entrypoint, command_of>("entrypoint"), words},
  {"volume", "SOURCE:PATH", "Mount a folder or a volume. Options such as :ro may follow.",
   field<&Program::volumes, volume_of>("volumes"), many, anywhere, 'v'},
  {"network", "NAME", "The Docker network to join.", field<&Program::network, text_of>("network")},
  {"user", "USER", "The user, or UID:GID, to run as.", field<&Program::user, text_of>("user")},
  {"workdir", "PATH", "The working folder inside the container.", field<&Program::workdir, text_of>("workdir")},
});

constexpr auto request_options = std::to_array<Option>({
  {"path", "PATH", "The path to request. A slow route is best. Default: /.", field<&Request::path, path_of>("path")},
  {"request", "METHOD", "The HTTP method. Default: GET, or POST with --data.",
   field<&Request::method, method_of>("method"), one, anywhere, 'X'},
  {"header", "'NAME: VALUE'", "Send this header with every request, readiness probes included.",
   field<&Request::headers, add_headers>("headers"), pairs, anywhere, 'H'},
  {"data", "TEXT", "The request body, or the gRPC or WebSocket message. @FILE sends a file's exact bytes. At most 16 MiB.",
   field<&Request::data, set_data>("data"), one, anywhere, 'd'},
  {"expect-status", "N", "The statuses that count as success. Default: the status that the route returns with no "
   "signal, if it is below 400.", field<&Request::expect_status, between<100, 599>>("expect_status"), commas},
  {"expect-body", "REGEX", "A pattern that the body of a successful response must contain.",
   field<&Request::expect_body, pattern_of>("expect_body")},
  {"timeout", "D", "How long a request may take when no signal is sent. Default: 30s.",
   field<&Scenario::timeout, positive_duration_of>("timeout_ms")},
  {"concurrency", "N", "How many requests, or jobs of a worker, to have in flight: up to 50000, but at most 64 when "
   "stopdrill itself keeps the requests open. Default: 8.",
   field<&Scenario::concurrency, between<1, limits::concurrency>>("concurrency"), one, anywhere, 'c'},
  {"protocol", "NAME", "The target's protocol. Default: http.",
   field<&Scenario::protocol, protocol_of>("protocol"), one, anywhere, 0, words_of<Protocol>},
  {"tls", "", "Use TLS for gRPC, WebSocket or server-sent events. https and h2 always use it.",
   field<&Scenario::tls, flag_of>("tls"), flag},
  {"cacert", "FILE", "Verify the target's certificate with this CA certificate. Default: accept any certificate.",
   field<&Scenario::cacert, file_of>("cacert")},
  {"cert", "FILE", "The client certificate, in PEM format.", field<&Scenario::cert, file_of>("cert")},
  {"key", "FILE", "The client's private key, if it is not in the --cert file.", field<&Scenario::key, file_of>("key")},
});

constexpr auto stop_options = std::to_array<Option>({
  {"signal", "SIGNAL", "The stop signal. With several, the drills run once for each. Default: the platform's signal.",
   field<&Scenario::signals, signal_of>("signals"), commas, anywhere, 0, usual_signals},
  {"at", "D", "Send the signal this long after the requests. Default: as soon as they are proved to be in flight.",
   field<&Scenario::at, duration_of>("at_ms"), commas},
  {"grace", "D", "The grace period: the time until SIGKILL. As in docker, -t also takes seconds with no unit. "
   "Default: the platform's, which is 10s for a process.", field<&Scenario::grace, duration_of>("grace_ms"), one, anywhere, 't'},
  {"hold", "D", "How long work must go on after the signal for a pass. Default: work that stopdrill itself keeps open "
   "is kept for 200ms.", field<&Scenario::hold, positive_duration_of>("hold_ms")},
  {"platform", "NAME", "Stop the target as this platform does. Default: process, or docker for an image.",
   field<&Scenario::platform, platform_of>("platform"), one, anywhere, 0, platform_names},
  {"lag", "D", "How long the load balancer goes on sending requests after the stop has begun. Default: the platform's lag.",
   field<&Scenario::lag, duration_of>("lag_ms")},
  {"pre-stop", "D|COMMAND", "A time to wait, or a shell command to run, before the signal. Its time counts towards the "
   "grace period, except on docker and systemd.", field<&Scenario::pre_stop, pre_stop_of>("pre_stop")},
  {"manifest", "FILE", "Read the options that you did not give from this Kubernetes workload or Compose file."},
  {.name = "container", .argument = "NAME", .help = "Which container or Compose service of the manifest to test.",
   .needs = "manifest"},
});

constexpr auto worker_options = std::to_array<Option>({
  {"enqueue", "COMMAND", "A shell command that queues one job, with the id {job}. With this option the target is "
   "tested as a queue worker.", field<&Scenario::enqueue, text_of>("enqueue")},
  {"job-started", "REGEX", "Matches the line that the worker logs when it starts a job. The first group is the job's id.",
   field<&Scenario::job_started, pattern_of>("job_started")},
  {"job-done", "REGEX", "Matches the line that the worker logs when it finishes a job. The first group is the job's id.",
   field<&Scenario::job_done, pattern_of>("job_done")},
  {"recover", "D", "A job counts as lost when the replacement worker has made no progress for this long. Default: 30s.",
   field<&Scenario::recover, positive_duration_of>("recover_ms")},
});

constexpr auto judging_options = std::to_array<Option>({
  {"drill", "NAME", "The drills to run. all means every drill that applies, except rollout and reload.",
   field<&Scenario::drills, set_drills>("drills"), commas, anywhere, 0, drill_names},
  {"strict", "", "Fail on warnings too.", field<&Scenario::strict, flag_of>("strict"), flag},
  {"allow", "ID", "Report this finding as a warning, not as an error.",
   field<&Scenario::allow, finding_of>("allow"), commas, anywhere, 0, words_of<FindingId>},
  {"max-exit", "D", "Fail if the target takes longer than this to exit after the signal.",
   field<&Scenario::max_exit, positive_duration_of>("max_exit_ms")},
  {"expect-log", "REGEX", "A line that the target must log after the signal. Several must appear in the given order.",
   field<&Scenario::expect_log, pattern_of>("expect_log"), many},
  {"after", "COMMAND", "A shell command to run after the target has stopped. It must exit with status 0.",
   field<&Scenario::after, text_of>("after")},
  {"repeat", "N", "Run each drill this many times, up to 1000. A fault in any repeat counts. Default: 1.",
   field<&Scenario::repeat, between<1, limits::repeat>>("repeat")},
  {"jobs", "N", "How many instances may run at the same time. Default, or 0: a number that suits the machine.",
   nullptr, one, run},
});

constexpr auto output_options = std::to_array<Option>({
  {"json", "FILE", "Write everything that was recorded, as JSON. For any report, - means standard output.", nullptr, one,
   output},
  {"junit", "FILE", "Write JUnit XML, with one test case for each drill.", nullptr, one, output},
  {"markdown", "FILE", "Write a summary for a pull request or a CI job.", nullptr, one, output},
  {"html", "FILE", "Write one page with a waterfall of every request.", nullptr, one, output},
  {"repro", "FILE", "Write a shell script that shows the first failure.", nullptr, one, output},
  {"verbose", "", "Show every drill and a timeline in the terminal and Markdown reports, also for a pass.",
   nullptr, flag, output},
});

constexpr auto file_options = std::to_array<Option>({
  {"command", "COMMAND", "The command that starts the target: a list, or text that is split into words. No shell runs it.",
   field<&Program::command, command_of>("command"), words, file},
  {"signals", "LIST", "Several signals to send to one instance, such as [{signal: TERM}, {signal: KILL, after: 2s}]. "
   "Use it in place of signal.", field<&Scenario::schedule, schedule_of>("schedule"), nested, file},
  {"services", "MAP", "Other programs, by name, to start before the target and to stop after it.",
   field<&Scenario::services, services_of>("services"), nested, file},
  {"matrix", "MAP", "A list of values for any keys. Each combination is a scenario.", nullptr, nested, file},
  {"expect", "MAP", "The verdict, findings and outcomes that the scenario must get for the run to succeed.",
   field<&Scenario::expect, expectation_of>("expect"), nested, file},
});

struct Group {
  std::string_view title;
  std::span<const Option> options;
  std::string_view needs;
};

constexpr auto groups = std::to_array<Group>({
  {"Target", target_options}, {"Container", container_options, "image"}, {"Request", request_options},
  {"Stop", stop_options}, {"Worker", worker_options, "enqueue"}, {"Judging", judging_options},
  {"Output", output_options}, {"Only in scenario files", file_options},
});
// clang-format on

}  // namespace

void Option::apply(Scenario& scenario, const Value& value) const {
  const Value given = form == commas ? Value{.shape = Value::Shape::list, .items = each_word(value)} : value;
  if (const auto* own = std::get_if<OptionField<Scenario>>(&field)) own->set(scenario, given);
  if (const auto* own = std::get_if<OptionField<Program>>(&field)) own->set(scenario.target, given);
  if (const auto* own = std::get_if<OptionField<Request>>(&field)) own->set(scenario.request(), given);
}

const std::vector<Option>& options() {
  static const auto all = [] {
    std::vector<Option> rows;
    for (const Group& group : groups)
      for (const Option& row : group.options) {
        rows.emplace_back(row).group = group.title;
        if (row.needs.empty()) rows.back().needs = group.needs;
      }
    return rows;
  }();
  return all;
}

const Option* find_option(std::string_view name) {
  const auto found = std::ranges::find(options(), name, &Option::name);
  return found == options().end() ? nullptr : &*found;
}

Words scenario_keys() {
  Words keys;
  for (const Option& option : options())
    if (option.in_files()) keys.emplace_back(option.name);
  return keys;
}

Words service_keys() {
  Words keys{"name", "ready-log"};
  for (const Option& option : options())
    if (std::holds_alternative<OptionField<Program>>(option.field)) keys.emplace_back(option.name);
  return keys;
}

}  // namespace stopdrill

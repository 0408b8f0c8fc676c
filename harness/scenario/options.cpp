#include "scenario/options.hpp"

#include <array>

#include "scenario/fields.hpp"
#include "scenario/limits.hpp"
#include "scenario/read.hpp"

namespace stopdrill {
namespace {

using enum Option::Form;
using enum Option::Scope;

template <class T>
T& field(Scenario& scenario, T Scenario::*member) {
  return scenario.*member;
}

template <class T>
T& field(Scenario& scenario, T Program::*member) {
  return scenario.target.*member;
}

template <class T>
T& field(Scenario& scenario, T Request::*member) {
  return scenario.request().*member;
}

template <auto member, auto read>
void set(Scenario& scenario, const Value& value) {
  field(scenario, member) = read(value);
}

template <auto member, auto read, auto split = each_word>
void set_list(Scenario& scenario, const Value& value) {
  field(scenario, member).clear();
  for (const Value& item : split(value)) field(scenario, member).push_back(read(item));
}

template <int least, int most>
int between(const Value& value) {
  return integer_of(value, least, most);
}

Via via_of(const Value& value) { return choice_of<Via>(value, "route"); }
Protocol protocol_of(const Value& value) { return choice_of<Protocol>(value, "protocol"); }
Words usual_signals() { return {"TERM", "INT", "HUP", "QUIT", "KILL", "USR1", "USR2", "WINCH"}; }

// A row with no `apply` is read by the code that puts scenarios together, or by the command line.
// clang-format off
constexpr auto target_options = std::to_array<Option>({
  {"name", "TEXT", "The scenario's name in reports. Default: the file's name, or the command.",
   set<&Scenario::name, text_of>},
  {"port", "N", "The target's port; for an image, the container's. Default: a free one, given in PORT and "
   "{port}, or else whichever it listens on.", set<&Program::port, port_of>, one, program},
  {"unix-socket", "FILE", "Reach the target at this Unix socket.", set<&Scenario::unix_socket, file_of>},
  {"ready", "PATH", "The target is ready when a GET of this gets a 2xx. Default: when / gets anything but "
   "502, 503 or 504.", set<&Scenario::ready, path_of>},
  {"start-timeout", "D", "How long it may take to become ready. Default: 30s.",
   set<&Scenario::start_timeout, positive_duration_of>},
  {"env", "NAME=VALUE", "Set a variable for the target.", add_variables, pairs, program},
  {"cwd", "DIR", "Where the target and the hooks run. Default: the scenario file's folder, or the current one.",
   set<&Program::cwd, folder_of>, one, program},
  {"before", "COMMAND", "A shell command to run before each instance starts.", set<&Program::before, text_of>,
   one, program},
  {"via", "NAME", "Reach the target directly, which is the default, or through a private nginx.",
   set<&Scenario::via, via_of>, one, anywhere, 0, words_of<Via>},
  {"dependency", "NAME=HOST:PORT", "Put a relay in front of a database, cache or upstream, to hold its replies. "
   "Give the target {NAME} as the address.", add_dependencies, pairs},
});

constexpr auto container_options = std::to_array<Option>({
  {"image", "IMAGE", "Run the target as a container. A command, if given, replaces the image's CMD.",
   set<&Program::image, text_of>, one, program},
  {"init", "", "Run an init process as PID 1, as docker run --init does.", set<&Program::init, flag_of>, flag,
   program},
  {"entrypoint", "COMMAND", "Replace the image's ENTRYPOINT.", set<&Program::entrypoint, command_of>, words,
   program},
  {"volume", "SOURCE:PATH", "Mount a folder or a volume. Options such as :ro may follow.",
   set_list<&Program::volumes, volume_of, each>, many, program, 'v'},
  {"network", "NAME", "The network to join.", set<&Program::network, text_of>, one, program},
  {"user", "USER", "The user, or UID:GID, to run as.", set<&Program::user, text_of>, one, program},
  {"workdir", "PATH", "The working folder inside the container.", set<&Program::workdir, text_of>, one, program},
});

constexpr auto request_options = std::to_array<Option>({
  {"path", "PATH", "What to request; a slow route is best. Default: /.", set<&Request::path, path_of>},
  {"request", "METHOD", "The method. Default: GET, or POST with data.", set<&Request::method, method_of>, one,
   anywhere, 'X'},
  {"header", "'NAME: VALUE'", "Send a header, with readiness probes too.", add_headers, pairs, anywhere, 'H'},
  {"data", "TEXT", "The body, or the gRPC or WebSocket message. @FILE sends a file's exact bytes. At most 16 MiB.",
   set_data, one, anywhere, 'd'},
  {"expect-status", "N", "The statuses that count as success. Default: the baseline's, if below 400.",
   set_list<&Request::expect_status, between<100, 599>>, commas},
  {"expect-body", "REGEX", "What the body of a successful response must contain.",
   set<&Request::expect_body, pattern_of>},
  {"timeout", "D", "How long the baseline request may take. Default: 30s.",
   set<&Scenario::timeout, positive_duration_of>},
  {"concurrency", "N", "How many requests to have in flight, up to 50000; at most 64 where stopdrill holds them back. For a worker, how many jobs. Default: 8.",
   set<&Scenario::concurrency, between<1, limits::concurrency>>, one, anywhere, 'c'},
  {"protocol", "NAME", "What the target speaks. Default: http.", set<&Scenario::protocol, protocol_of>, one,
   anywhere, 0, words_of<Protocol>},
  {"tls", "", "Use TLS for gRPC, WebSocket or server-sent events; https and h2 always do.",
   set<&Scenario::tls, flag_of>, flag},
  {"cacert", "FILE", "Verify the target's certificate against this one. Default: accept any.",
   set<&Scenario::cacert, file_of>},
  {"cert", "FILE", "The client's certificate, in PEM.", set<&Scenario::cert, file_of>},
  {"key", "FILE", "The client's private key, if the certificate's file lacks it.", set<&Scenario::key, file_of>},
});

constexpr auto stop_options = std::to_array<Option>({
  {"signal", "SIGNAL", "The stop signal; each one named gets lifetimes of its own. Default: the platform's.",
   set_list<&Scenario::signals, signal_of>, commas, anywhere, 0, usual_signals},
  {"at", "D", "Signal this long after the requests are sent, not when they are proved to be in flight.",
   set_list<&Scenario::at, duration_of>, commas},
  {"grace", "D", "The time until SIGKILL. As in docker, -t also takes bare seconds. Default: the platform's, "
   "10s for a process.", set<&Scenario::grace, duration_of>, one, anywhere, 't'},
  {"hold", "D", "How long work must outlive the signal for a pass. Default: held work is kept for 200ms.",
   set<&Scenario::hold, positive_duration_of>},
  {"platform", "NAME", "Stop the target as this supervisor does. Default: process, or docker for an image.",
   set<&Scenario::platform, platform_of>, one, anywhere, 0, platform_names},
  {"lag", "D", "How long the balancer goes on routing once the stop has begun. Default: the platform's.",
   set<&Scenario::lag, duration_of>},
  {"pre-stop", "D|COMMAND", "A wait or a shell command before the signal. It uses up the grace period, except on docker and systemd.",
   set<&Scenario::pre_stop, pre_stop_of>},
  {"manifest", "FILE", "Take what was not given from this Kubernetes workload or Compose file."},
  {"container", "NAME", "Which container or Compose service of the manifest to test."},
});

constexpr auto worker_options = std::to_array<Option>({
  {"enqueue", "COMMAND", "A shell command that queues one job, with the id {job}. It makes the target a worker.",
   set<&Scenario::enqueue, text_of>},
  {"job-started", "REGEX", "The log line of a job's start. Its first group is the id.",
   set<&Scenario::job_started, pattern_of>},
  {"job-done", "REGEX", "The log line of a job's end. Its first group is the id.",
   set<&Scenario::job_done, pattern_of>},
  {"recover", "D", "How long a replacement worker may make no progress before a job is lost. Default: 30s.",
   set<&Scenario::recover, positive_duration_of>},
});

constexpr auto judging_options = std::to_array<Option>({
  {"drill", "NAME", "The drills to run. all means each that applies, except rollout and reload.", set_drills,
   commas, anywhere, 0, drill_names},
  {"strict", "", "Fail on warnings too.", set<&Scenario::strict, flag_of>, flag},
  {"allow", "ID", "Make a finding a warning.", set_list<&Scenario::allow, finding_of>, commas, anywhere, 0,
   words_of<FindingId>},
  {"max-exit", "D", "Fail if the target exits later than this after the signal.",
   set<&Scenario::max_exit, positive_duration_of>},
  {"expect-log", "REGEX", "A line that must be logged after the signal. Several are checked in order.",
   set_list<&Scenario::expect_log, pattern_of, each>, many},
  {"after", "COMMAND", "A shell command that must exit 0 once the target has stopped.",
   set<&Scenario::after, text_of>},
  {"repeat", "N", "Run each drill this often, up to 1000; a fault in any repeat counts. Default: 1.",
   set<&Scenario::repeat, between<1, limits::repeat>>},
  {"jobs", "N", "The most instances at once. Default, or 0: a number that suits the machine.", nullptr, one, run},
});

constexpr auto output_options = std::to_array<Option>({
  {"json", "FILE", "Write everything that was recorded. For any report, - is standard output.", nullptr, one,
   output},
  {"junit", "FILE", "Write JUnit XML, with one case a drill.", nullptr, one, output},
  {"markdown", "FILE", "Write a summary for a pull request or a CI job.", nullptr, one, output},
  {"html", "FILE", "Write one page with a waterfall of every request.", nullptr, one, output},
  {"repro", "FILE", "Write a shell script that shows the first failure.", nullptr, one, output},
  {"verbose", "", "Show every drill and a timeline in the terminal and Markdown reports, also for a pass.",
   nullptr, flag, output},
});

constexpr auto file_options = std::to_array<Option>({
  {"command", "COMMAND", "The target: a list, or text that is split into words. No shell runs it.",
   set<&Program::command, command_of>, words, file},
  {"signals", "LIST", "A schedule in place of signal, such as [{signal: TERM}, {signal: KILL, after: 2s}].",
   set<&Scenario::schedule, schedule_of>, nested, file},
  {"services", "MAP", "Companions to start before the target and stop after it, by name.",
   set<&Scenario::services, services_of>, nested, file},
  {"matrix", "MAP", "A list of values for any keys. Each combination is a scenario.", nullptr, nested, file},
  {"expect", "MAP", "The verdict, findings and outcomes that make the run succeed.",
   set<&Scenario::expect, expectation_of>, nested, file},
});

constexpr auto groups = std::to_array<OptionGroup>({
  {"Target", target_options}, {"Container", container_options}, {"Request", request_options},
  {"Stop", stop_options}, {"Worker", worker_options}, {"Judging", judging_options},
  {"Output", output_options}, {"Only in scenario files", file_options},
});
// clang-format on

}  // namespace

std::span<const OptionGroup> option_groups() { return groups; }

const std::vector<Option>& options() {
  static const auto all = [] {
    std::vector<Option> rows;
    for (const OptionGroup& group : groups)
      rows.insert(rows.end(), group.options.begin(), group.options.end());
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
  Words keys{"name", "command", "ready-log"};
  for (const Option& option : options())
    if (option.scope == program) keys.emplace_back(option.name);
  return keys;
}

}  // namespace stopdrill

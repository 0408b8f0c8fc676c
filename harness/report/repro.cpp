#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>

#include "proxy/nginx_config.hpp"
#include "report/formats.hpp"
#include "report/phrases.hpp"
#include "report/rerun.hpp"
#include "text/pattern.hpp"
#include "text/placeholders.hpp"

namespace stopdrill {
namespace {

/// The folder where the script is run. It has the form of a mask, which `Shell` turns into its variable.
constexpr const char* here = "[secret:RUN_FOLDER]";

constexpr std::string_view frame = R"sh(port={port}
tmp=$(mktemp -d) || exit
trap ': >"$tmp/ended"; {stop_nginx}wait; rm -rf "$tmp"' EXIT
trap 'exit 130' INT TERM HUP

http() {{ curl -gsS --noproxy '*' -o /dev/null{headers} "$@"; }}
running() {{ [ ! -e "$tmp/ended" ]; }}
send() {{ running && echo "sending SIG$1" && kill -s "$1" "$(cat "$tmp/pid")"; }}
starting() {{
  case $(http -m 5 -w '%{{http_code}}' {ready} 2>/dev/null) in {statuses} esac
}}
within() {{ # Waits up to $1 tenths of a second while $2 holds.
  left=$1
  while running && "$2"; do
    [ $((left -= 1)) -ge 0 ] || return
    sleep 0.1
  done
}}

http -m 2 {ready} 2>/dev/null
[ $? -eq 7 ] || {{ echo "something else is listening there: see port= in $0" >&2; exit 2; }}
{setup}
{{
  if within {start_timeout} starting && running; then
{steps}    within {grace} running
  else
    echo 'the target did not become ready' >&2
  fi
  send KILL
  wait
}} &
driver=$!

# In the foreground, because a job started with & ignores SIGINT.
sh -c 'echo $$ >"$0"; exec "$@"' "$tmp/pid" {environment}{command}
echo "the target ended with status $?"
: >"$tmp/ended"
wait "$driver"
{nginx_errors})sh";

constexpr std::string_view nginx = R"sh(
printf %s {} >"$tmp/nginx.conf"
PATH=$PATH:/usr/sbin:/usr/local/sbin nginx -e stderr -p "$tmp" -c nginx.conf 2>"$tmp/nginx.log" &
nginx=$!
no_nginx() {{ [ ! -s "$tmp/nginx.pid" ]; }}
within 30 no_nginx || {{ cat "$tmp/nginx.log" >&2; exit 2; }}
)sh";

std::string comment(const std::string& text) {
  std::string lines = wrapped("# ", text, 2);
  for (auto at = lines.find("\n "); at != lines.npos; at = lines.find("\n ", at)) lines[++at] = '#';
  return lines;
}

std::string sleep_for(Duration duration) {
  return fmt::format("sleep {:.2f}", std::chrono::duration<double>(duration).count());
}

/// Where the target listened. The same port serves again, also for a target that ignores PORT.
struct Endpoint {
  int port = 18080;
  std::string host = "localhost";
  std::string socket;

  Endpoint(const Scenario& scenario, const std::string& listener) : socket(scenario.unix_socket) {
    if (const auto path = std::min(listener.find('/'), listener.find(here));
        socket.empty() && path != listener.npos)
      socket = listener.substr(path);
    if (!socket.empty()) return;
    port = std::atoi(listener.substr(listener.rfind(':') + 1).c_str());
    host = listener.starts_with('[') ? "[::1]:{port}" : "127.0.0.1:{port}";
  }

  std::string url(const std::string& path, Shell& shell) const {
    return (socket.empty() ? "" : "--unix-socket " + shell.word(socket) + " ") +
           shell.word("http://" + host + path);
  }
};

/// The line that sends the request in the background.
std::string send_command(const Request& request, const CurlPlan& plan, const std::string& url, Shell& shell) {
  // On standard error curl writes a byte at a time, which would mix with what the shell says of the target.
  const std::string send = fmt::format("http --stderr - -w 'HTTP status %{{http_code}}\\n' {}",
                                       request.method == "HEAD" ? "-I" : "-X " + shell.word(request.method));
  const std::string body = request.data_file.empty() ? "printf %s " + shell.word(request.data.value_or("xx"))
                                                     : "cat -- " + shell.word(request.data_file);
  if (plan.work->withheld() != Withheld::body)
    return request.data ? fmt::format("    {} | {} --data-binary @- {} &\n", body, send, url)
                        : fmt::format("    {} {} &\n", send, url);
  const auto is_type = [](const std::string& header) { return boost::istarts_with(header, "content-type:"); };
  const bool typed = !request.data || std::ranges::any_of(request.headers, is_type);
  return fmt::format(R"sh(    # Holding back the body keeps the request in flight.
    body() {{ {}; }}
    {{ body | head -c 1; {}; body | tail -c +2; }} |
      {} -T - -H "Content-Length: $(body | wc -c)" \
        -H Transfer-Encoding: -H Expect: {}{} &
)sh",
                     body, sleep_for(plan.hold), send,
                     typed ? "" : "-H 'Content-Type: application/x-www-form-urlencoded' ", url);
}

/// The words that run a hook. Its placeholders become arguments, which the script fills.
std::vector<std::string> hook_command(const std::string& hook) {
  static const Pattern known(R"(\A(?:tmp|port\d{0,2})\z)");
  return fill_command({"sh", "-c", hook}, [](std::string_view name) {
    return known.find(name) || variable_in(name) ? std::optional(fmt::format("{{{}}}", name)) : std::nullopt;
  });
}

std::string with_curl(const Scenario& scenario, const CurlPlan& plan, const Endpoint& endpoint,
                      Shell& shell) {
  const Program& target = scenario.target;
  const Request& request = scenario.request(plan.work ? plan.work->request : 0);
  const bool proxied = scenario.via == Via::nginx && plan.work;
  const std::string front = "127.0.0.1:{port1}";

  std::string headers, environment = "env PORT=\"$port\"", setup;
  for (const std::string& header : request.headers) headers += " -H " + shell.word(header);
  for (const auto& [name, value] : target.env)
    environment += " " + shell.word(fmt::format("{}={}", name, value));
  if (!target.cwd.empty()) setup += "cd " + shell.word(target.cwd) + " || exit\n";
  if (!target.before.empty())
    setup += fmt::format("{}{} || exit\n", environment, shell.words(hook_command(target.before)));
  if (proxied) {
    const bool by_socket = !endpoint.socket.empty();
    const NginxSetup nginx_setup{front, by_socket ? "unix:" + endpoint.socket : endpoint.host, by_socket};
    setup += fmt::format(nginx, shell.word(nginx_config(scenario, nginx_setup)));
  }

  std::string steps = "    send " + name_of(plan.drill->signal) + "\n";
  if (plan.work) {
    const std::string url =
        proxied ? shell.word("http://" + front + request.path) : endpoint.url(request.path, shell);
    const std::string send = send_command(request, plan, url, shell);
    const std::string pause = "    " + sleep_for(std::chrono::abs(plan.start)) + "\n";
    steps = plan.start < 0s ? send + pause + steps : steps + pause + send;
  }
  const char* ready_statuses = scenario.last_ready_status() < 300 ? "2*) false ;;" : "[23]*) false ;;";
  using fmt::arg;
  return fmt::format(
      frame, arg("port", endpoint.port), arg("headers", headers), arg("setup", setup),
      arg("ready", endpoint.url(scenario.ready.empty() ? "/" : scenario.ready, shell)),
      arg("statuses", scenario.ready.empty() ? "000 | 50[234]) ;; *) false ;;" : ready_statuses),
      arg("start_timeout", scenario.start_timeout / 100ms), arg("steps", steps),
      arg("grace", (scenario.grace_after_hook(scenario.pre_stop.sleep) - std::max(plan.start, 0us)) / 100ms),
      arg("environment", environment), arg("command", shell.words(target.command)),
      arg("stop_nginx", proxied ? R"(kill "$nginx" 2>/dev/null; )" : ""),
      arg("nginx_errors", proxied ? "sed -n '/\\[error\\]/p' \"$tmp/nginx.log\"\n" : ""));
}

/// The first scenario that fails the run, or else the first whose failure was expected.
const Result* first_failure(const Run& run) {
  for (const auto verdict : {&Result::final_verdict, &Result::verdict})
    if (const auto found = std::ranges::find(run.scenarios, Verdict::fail, verdict);
        found != run.scenarios.end())
      return &*found;
  return nullptr;
}

}  // namespace

std::string repro_script(const Run& run, std::string home) {
  const Result* result = first_failure(run);
  if (!result) return "#!/bin/sh\necho 'No scenario failed, so there is nothing to reproduce.'\n";

  const Scenario scenario = with_relative_paths(result->scenario, run, here);
  const auto plan = needs_its_files(scenario) ? std::nullopt : curl_plan_for(*result);
  std::string listener = plan ? plan->drill->listener : "";
  for (std::string* path : {&listener, &home}) replace_folder(*path, run, here);
  Shell shell{.resolves = plan.has_value()};
  const std::string body =
      plan ? with_curl(scenario, *plan, Endpoint(scenario, listener), shell)
           : "echo 'curl alone cannot reproduce this failure, so this runs stopdrill.' >&2\nexec " +
                 stopdrill_command(scenario, shell);
  std::string script = "#!/bin/sh\n" + comment("Reproduces: " + scenario.name);
  for (const Finding& finding : result->findings) script += comment(title(finding) + ": " + finding.message);
  script += comment("Run it in the folder where stopdrill ran, or in your own copy of that folder.");
  // A report from an earlier version does not name its manifest.
  if (!scenario.pre_stop.get.empty() && scenario.manifest.file.empty())
    script += comment("Left out: the manifest's httpGet hook.");
  const std::string path = "PATH=$PATH:" + shell.word(home) + "\n";
  script += (shell.secrets.erase("RUN_FOLDER") > 0 ? "\nRUN_FOLDER=$PWD\n" : "\n") + path;
  for (const std::string& name : shell.secrets)
    script += fmt::format(": \"${{{}:?set this to the value that the report leaves out}}\"\n", name);
  for (const std::string& name : shell.variables)
    script += fmt::format(": \"${{{}?set this as it was in the run}}\"\n", name);
  return script + body;
}

}  // namespace stopdrill

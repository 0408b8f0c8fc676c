#include "judge/catalogue_programs.hpp"

namespace stopdrill {
namespace {

using enum FindingId;

constexpr std::string_view sleep_first = "Add a `preStop` sleep that is longer than the routing lag.";

// clang-format off
constexpr std::string_view nginx_stop =
  "Stop it with QUIT: `STOPSIGNAL SIGQUIT` in a Dockerfile, `KillSignal=SIGQUIT` under systemd.";
constexpr std::string_view apache_stop =
  "Stop it with WINCH, as `apachectl -k graceful-stop` does: `STOPSIGNAL SIGWINCH` in a Dockerfile.";
constexpr std::string_view haproxy_stop =
  "Stop it with USR1: `STOPSIGNAL SIGUSR1` in a Dockerfile, `KillSignal=SIGUSR1` under systemd.";
constexpr std::string_view php_fpm_stop =
  "Stop it with QUIT, and set `process_control_timeout` above the longest request. With the default of 0 it "
  "cuts requests on QUIT too.";
constexpr std::string_view uwsgi_stop =
  "Run it with `--master --hook-master-start 'unix_signal:15 gracefully_kill_them_all'`, and stop it with "
  "TERM. `--die-on-term` alone makes it exit, but still cuts its requests.";

std::vector<KnownProgram> table() {
  using enum Signal;
  return {
    {.runtime = Runtime::go,
     .deadline = "Look for the timeout of the context that `Shutdown` gets.",
     .streams = "`RegisterOnShutdown` is the place to tell them."},

    {.runtime = Runtime::node,
     .deadline = "Look for the timer that calls `closeAllConnections` or `process.exit`.",
     .streams = "Call `end` on each response."},

    {.runtime = Runtime::grpc,
     .deadline = "Look for the time between the server's graceful and forced stop.",
     .advice = {
       {{dropped, truncated, wrong_response},
        "It uses the forced stop of its gRPC server, gives the graceful stop too little time, or exits before "
        "that has ended.",
        "Call the graceful stop of the gRPC server, wait for it, and force the stop only at a deadline."},
       {{no_goaway}, "",
        "Call the graceful stop of the gRPC server, which sends GOAWAY, and wait for it."}}},

    {.runtime = Runtime::nginx,
     .commands = {"nginx"},
     .fast_signals = {term, interrupt},
     .graceful_stop = nginx_stop,
     .deadline = "Set `worker_shutdown_timeout`.",
     .reload = "Reload it with HUP, and keep `worker_shutdown_timeout` above the longest request.",
     .advice = {
       {{dropped, truncated},
        "TERM and INT are its fast shutdown, or `worker_shutdown_timeout` is too short.", nginx_stop},
       {{killed, over_budget, slow_exit},
        "On QUIT it waits for every open request, and for a silent connection until `client_header_timeout`.",
        "Set `worker_shutdown_timeout` below the grace period."},
       {{refused_while_routed}, "It closes its listeners at once, even on QUIT.", sleep_first}}},

    {.runtime = Runtime::apache,
     .commands = {"apache", "httpd"},
     .fast_signals = {term, interrupt},
     .graceful_stop = apache_stop,
     .deadline = "Set `GracefulShutdownTimeout`. A request may outlive it by about 10 s.",
     .reload = "Reload it with USR1, as `apachectl -k graceful` does. HUP cuts requests.",
     .advice = {
       {{dropped, truncated},
        "TERM is its fast shutdown, or `GracefulShutdownTimeout` is too short.", apache_stop},
       {{killed, over_budget, slow_exit},
        "On WINCH it waits for every open request, by default with no limit.",
        "Set `GracefulShutdownTimeout` more than 10 s below the grace period."},
       {{backlog_reset, refused_while_routed}, "It stops accepting as soon as the signal comes.", sleep_first}}},

    {.runtime = Runtime::haproxy,
     .commands = {"haproxy"},
     .fast_signals = {term, interrupt},
     .graceful_stop = haproxy_stop,
     .deadline = "Set `hard-stop-after`.",
     .reload = "Run it with `-W`, reload it with USR2, and keep `hard-stop-after` above the longest request.",
     .advice = {
       {{dropped, truncated, wrong_response},
        "TERM is its hard stop, or `hard-stop-after` is too short.", haproxy_stop},
       {{killed, over_budget, slow_exit},
        "On USR1 it waits for every open connection, by default with no limit.",
        "Set `hard-stop-after` below the grace period."},
       {{backlog_reset, refused_while_routed}, "It stops accepting as soon as the signal comes.", sleep_first}}},

    {.runtime = Runtime::php_fpm,
     .commands = {"php-fpm"},
     .fast_signals = {term, interrupt},
     .graceful_stop = php_fpm_stop,
     .deadline = "Set `process_control_timeout`.",
     .reload = "Reload it with USR2, and set `process_control_timeout` above the longest request.",
     .advice = {
       {{dropped, truncated, wrong_response},
        "TERM is its fast shutdown, or `process_control_timeout` is too short.", php_fpm_stop},
       {{killed, over_budget, slow_exit},
        "On QUIT it waits up to `process_control_timeout` for each worker.",
        "Set `process_control_timeout` below the grace period."}}},

    {.runtime = Runtime::gunicorn,
     .language = Runtime::python,
     .commands = {"gunicorn"},
     .banner = "Starting gunicorn",
     .fast_signals = {interrupt, quit},
     .graceful_stop = "Stop it with TERM, the only signal on which it drains.",
     .deadline = "Set `--graceful-timeout`, which is 30 s by default.",
     .reload = "Reload it with HUP, and keep `--graceful-timeout` above the longest request.",
     .advice = {
       {{dropped, truncated},
        "The app has replaced the worker's handler for TERM, or `--graceful-timeout` is too short.",
        "Leave TERM to gunicorn, and set `--graceful-timeout` above the longest request."},
       {{wrong_response, dependency_closed},
        "A signal handler of the app's closes pools at once.",
        "Leave TERM to gunicorn, and close pools in the `worker_exit` hook, which runs after the drain."},
       {{killed, over_budget, slow_exit},
        "A worker waits for a request, an open connection or a thread, for up to `--graceful-timeout` (30 s).",
        "Set `--graceful-timeout` below the grace period, and stop background threads in `worker_exit`."},
       {{backlog_reset},
        "A sync worker takes one request at a time. On TERM all workers stop accepting, and leave the listener "
        "open.",
        "Stop the traffic first with a `preStop` sleep. If requests queue before the signal, add `--workers` or "
        "`--threads`."}}},

    {.runtime = Runtime::uvicorn,
     .language = Runtime::python,
     .commands = {"uvicorn"},
     .banner = "Uvicorn running on",
     .deadline = "Set `--timeout-graceful-shutdown`.",
     .streams = "The lifespan's shutdown is too late for that: it runs after the wait.",
     .advice = {
       {{dropped, truncated},
        "The app has replaced uvicorn's signal handler, or `--timeout-graceful-shutdown` is too short.",
        "Leave TERM and INT to uvicorn, and set `--timeout-graceful-shutdown` above the longest request."},
       {{wrong_response, dependency_closed},
        "A signal handler of the app's closes pools or cancels tasks at once.",
        "Leave the signals to uvicorn, and close pools in the lifespan's shutdown, which runs after the drain."},
       {{killed, over_budget, slow_exit},
        "It waits for a request or a background task, by default with no limit; or the lifespan's shutdown "
        "blocks.",
        "Set `--timeout-graceful-shutdown` below the grace period."},
       {{refused_while_routed},
        "It closes its listener as soon as the signal comes.",
        "Set `--timeout-lame-duck` above the routing lag. If your release lacks that option, add a `preStop` "
        "sleep."},
       {{backlog_reset},
        "With `--workers`, the parent keeps the listener open after the workers have stopped accepting.",
        "Stop the traffic first with a `preStop` sleep."},
       {{stays_ready}, "", "Answer 503 when `server.should_exit` is set."}}},

    {.runtime = Runtime::hypercorn,
     .language = Runtime::python,
     .commands = {"hypercorn"},
     .deadline = "Set `--graceful-timeout`, which is only 3 s by default.",
     .advice = {
       {{dropped, truncated},
        "`--graceful-timeout` is too short, or the app has replaced Hypercorn's signal handler.",
        "Leave the signals to Hypercorn, and set `--graceful-timeout` above the longest request."},
       {{backlog_reset},
        "It keeps the listener open after its workers have stopped accepting.",
        "Stop the traffic first with a `preStop` sleep."}}},

    {.runtime = Runtime::aiohttp,
     .language = Runtime::python,
     .banner = "======== Running on",
     .deadline = "Set `shutdown_timeout` in `run_app`, which is 60 s by default.",
     .streams = "Do that in `on_shutdown`.",
     .advice = {
       {{dropped, truncated},
        "It stops reading request bodies on the signal, or `shutdown_timeout` is too short.",
        "Stop the traffic first with a `preStop` sleep, and set `shutdown_timeout` above the longest request."},
       {{wrong_response, dependency_closed},
        "Pools are closed in `on_shutdown`, which runs before the drain.",
        "Close them in `on_cleanup`."},
       {{unclean_close}, "", "Keep a list of the WebSockets, and close each one in `on_shutdown`."}}},

    {.runtime = Runtime::uwsgi,
     .commands = {"uwsgi", "uwsgi-core", "uwsgi_python"},
     .fast_signals = {term, interrupt, quit},
     .restarts_on = term,
     .graceful_stop = uwsgi_stop,
     .reload = "Run it with `--master`, and reload it with HUP. TERM cuts requests.",
     .advice = {
       {{dropped, truncated, killed},
        "By default TERM makes it kill and restart its workers, and INT and QUIT end it at once.", uwsgi_stop},
       {{backlog_reset},
        "Its master keeps the listener open after the workers have stopped accepting.",
        "Stop the traffic first with a `preStop` sleep. If requests queue before the signal, add `--processes` "
        "or `--threads`."}}},

    {.runtime = Runtime::puma,
     .language = Runtime::ruby,
     .commands = {"puma"},
     .banner = "Puma starting in",
     .deadline = "Set `force_shutdown_after` and, in cluster mode, `worker_shutdown_timeout` (30 s by default).",
     .reload = "Restart it with USR2 or, in cluster mode without `preload_app!`, with USR1.",
     .advice = {
       {{dropped, truncated, wrong_response},
        "A `trap` of the app's has replaced Puma's, or `force_shutdown_after` is too short.",
        "Leave TERM to Puma, and clean up in `at_exit`. Set `force_shutdown_after` and "
        "`worker_shutdown_timeout` above the longest request."},
       {{killed, over_budget, slow_exit},
        "By default it waits for its threads with no limit, or for 30 s in cluster mode.",
        "Set `force_shutdown_after` and `worker_shutdown_timeout` a few seconds below the grace period."},
       {{backlog_reset},
        "Before version 7, or with `queue_requests false`, it accepts only while it has a free thread. Version 7 "
        "accepts even when busy, but a busy cluster worker waits a moment first.",
        "Stop the traffic first with a `preStop` sleep. `drain_on_shutdown` also accepts what is waiting, "
        "but then Puma does not exit while new connections keep it busy."},
       {{no_close_notice}, "", "Leave TERM to Puma, which then sends `Connection: close` itself."}}},

    {.runtime = Runtime::spring,
     .language = Runtime::jvm,
     .banner = ":: Spring Boot ::",
     .deadline = "Set `spring.lifecycle.timeout-per-shutdown-phase`, which is 30 s by default.",
     .streams = "Complete each `SseEmitter` on `ContextClosedEvent`.",
     .advice = {
       {{dropped, truncated},
        "Graceful shutdown is off, as it is by default before version 3.4.",
        "Set `server.shutdown=graceful`."},
       {{wrong_response, dependency_closed},
        "A shutdown hook of the app's closes a pool while the server drains.",
        "Make the pool a bean, so that it is closed after the drain, and set `server.shutdown=graceful`."},
       {{killed, over_budget, slow_exit},
        "It waits up to 30 s in each shutdown phase, or a bean blocks as it is destroyed.",
        "Set `spring.lifecycle.timeout-per-shutdown-phase` below the grace period."},
       {{stays_ready}, "",
        "Probe `/actuator/health/readiness`, and publish `ReadinessState.REFUSING_TRAFFIC` before any wait."}}},

    {.runtime = Runtime::celery,
     .language = Runtime::python,
     .commands = {"celery", "celeryd"},
     .fast_signals = {quit},
     .graceful_stop = "Stop it with TERM, its warm shutdown.",
     .advice = {
       {{job_interrupted},
        "The pool's children got the signal too, or `REMAP_SIGTERM` is set. Older releases, such as 5.2, also "
        "cut jobs under `-P solo` and on a second TERM; 5.7 does not.",
        "Send TERM to the main process only (`KillMode=mixed` under systemd). On an older release, upgrade or "
        "use the prefork pool."},
       {{job_lost},
        "By default it acknowledges a job before it runs it, so a job that is cut does not come back.",
        "Set `task_acks_late` and `task_reject_on_worker_lost`. With Redis, a killed worker's jobs return only "
        "after `visibility_timeout`."},
       {{job_repeated},
        "A job ran for longer than `visibility_timeout`, or its late acknowledgement was lost.",
        "Keep `visibility_timeout` above the longest job."},
       {{still_fetching}, "", "Set `worker_prefetch_multiplier` to 1, or use the prefork pool."},
       {{killed, over_budget, slow_exit},
        "On TERM it waits for its running jobs with no limit, and then takes a second or two to close its pool.",
        "Make the grace period longer than the longest job, and limit jobs with `task_time_limit`."}}},

    {.runtime = Runtime::rq,
     .language = Runtime::python,
     .commands = {"rq", "rqworker"},
     .advice = {
       {{job_interrupted},
        "A second TERM makes it kill the job (3.1 ignores one within a second of the first), or the job's own "
        "process got the signal too.",
        "Send one TERM, to the main process only (`KillMode=mixed` under systemd)."},
       {{job_lost},
        "It moves a job that was cut to the failed registry, and does not run it again.",
        "Enqueue with `Retry`, or requeue the jobs of the failed registry."}}},

    {.runtime = Runtime::sidekiq,
     .language = Runtime::ruby,
     .commands = {"sidekiq"},
     .deadline = "Set `-t`, which is 25 s by default.",
     .advice = {
       {{job_interrupted},
        "It cuts and requeues the jobs that outlast its timeout, 25 s by default.",
        "Set `-t` above the longest job, and the grace period 5 s above that."},
       {{job_lost, killed},
        "SIGKILL came before its timeout, when it would have put its running jobs back.",
        "Keep `-t` at least 5 s below the grace period."}}},
  };
}
// clang-format on

}  // namespace

bool KnownProgram::runs_as(const Process& process) const {
  // Titles look like `[celeryd:` or `rq:worker:1f`, and names like `php-fpm8.2`.
  std::string name = program_of(process);
  if (name.starts_with('[')) name.erase(0, 1);
  name = name.substr(0, name.find(':'));
  name.erase(name.find_last_not_of("0123456789.") + 1);
  return std::ranges::count(commands, name) > 0;
}

bool KnownProgram::has_banner_in(const std::vector<LogLine>& log) const {
  return !banner.empty() && std::ranges::any_of(log, [&](const LogLine& line) {
    return line.text.find(banner) != std::string::npos;
  });
}

std::span<const KnownProgram> known_programs() {
  static const std::vector<KnownProgram> all = table();
  return all;
}

const KnownProgram* known_program(Runtime runtime) {
  const auto all = known_programs();
  const auto found = std::ranges::find(all, runtime, &KnownProgram::runtime);
  return found == all.end() ? nullptr : &*found;
}

}  // namespace stopdrill

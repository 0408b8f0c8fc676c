#include "drill/readiness.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>

#include "history/thresholds.hpp"
#include "os/processes.hpp"
#include "text/error.hpp"
#include "traffic/tls.hpp"

namespace stopdrill {
namespace {

std::string what_it_got(const Work& work) {
  if (work.grpc_status)
    return "grpc-status " + std::to_string(*work.grpc_status) + (*work.grpc_status ? "" : ", not SERVING");
  if (work.status != 0 && work.detail.empty()) return "status " + std::to_string(work.status);
  return work.detail.empty() ? name_of(work.ending) + " (curl " + std::to_string(work.curl) + ")"
                             : work.detail;
}

/// Tries a GET in the other protocols, and gives the option for the one that is answered.
std::string what_it_speaks(Lifetime& life, Instance& instance, const Client& ours, bool only_tls) {
  struct Guess {
    Protocol protocol;
    bool tls;
    const char* advice;
  };
  const bool plain = life.scenario.protocol == Protocol::http || life.scenario.protocol == Protocol::h2c;
  const std::array<Guess, 4> guesses{{
      {Protocol::https, true,
       plain ? "HTTP/1.1 over TLS: give --protocol https (or h2)" : "TLS: give --tls, or --protocol https"},
      {Protocol::h2, true, "HTTP/2 over TLS: give --protocol h2, or --protocol grpc --tls"},
      {Protocol::h2c, false, "only HTTP/2 without TLS: give --protocol h2c, or --protocol grpc"},
      {Protocol::http, false, "plain HTTP/1.1: give --protocol http, with no TLS option"},
  }};
  std::string best;
  for (const auto& [protocol, tls, advice] : guesses) {
    if ((only_tls && !tls) || (tls == ours.route.tls && is_http2(protocol) == life.scenario.is_http2()))
      continue;
    const auto client = life.open_client({ours.route.address, protocol, tls});
    const auto probe = run_probe(*client, {.probe = "/"}, Clock::now() + 500ms, instance);
    // A TLS server may answer plain HTTP with a 400, and a gRPC server a GET with RST_STREAM.
    if ((probe->work.answered && (tls || probe->work.status != 400)) ||
        probe->work.curl == CURLE_HTTP2_STREAM)
      best = advice;
    // Node 18 turns HTTP/1.1 away from an HTTP/2 server with a 403, so a later guess may do better.
    if (!best.empty() && probe->work.status != 403) break;
  }
  return best;
}

}  // namespace

RequestOptions readiness_probe(const Scenario& scenario) {
  const bool health_service = scenario.protocol == Protocol::grpc;
  return {.probe = scenario.ready.empty() && !health_service ? "/" : scenario.ready,
          .reuse = true,
          .keep = true,
          .close_after_head = !scenario.is_http2(),
          .headers = scenario.ready_headers};
}

bool says_ready(const Scenario& scenario, const Exchange& probe) {
  const Work& work = probe.work;
  if (!work.answered || (work.ending != Outcome::completed && work.ending != Outcome::timeout)) return false;
  if (!scenario.ready.empty()) return work.status >= 200 && work.status <= scenario.last_ready_status();
  // A HealthCheckResponse whose status is SERVING.
  if (work.grpc_status == 0 && scenario.protocol == Protocol::grpc) return probe.body().ends_with("\x08\x01");
  return work.grpc_status != 14 && (work.status < 502 || work.status > 504);
}

std::unique_ptr<Exchange> run_probe(Client& client, const RequestOptions& options, Instant deadline,
                                    const Instance& instance) {
  auto probe = client.begin(options);
  const auto& answered = probe->work.answered;
  const auto streaming = [&] {
    return answered && probe->work.length > 0 &&
           client.recorder.now() - *answered > threshold::streaming_probe;
  };
  client.loop.until([&] { return probe->done() || streaming() || instance.ending(); }, deadline, 10ms);
  probe->abandon();
  return probe;
}

Duration await_readiness(Lifetime& life, Instance& instance, Client& client) {
  const Scenario& scenario = life.scenario;
  const RequestOptions options = readiness_probe(scenario);
  const std::string check =
      options.probe == "" ? "the gRPC health check" : "GET " + options.probe.value_or("");
  life.context.waiting(check + " to succeed");
  const Instant began = Clock::now();
  const Instant deadline = began + scenario.start_timeout;

  std::string other;
  std::string last_answer;
  Instant next_guess = began + 50ms;
  bool tried_tls = client.route.tls;
  for (;;) {
    const auto probe = run_probe(client, options, deadline, instance);
    const Work& work = probe->work;
    life.check_alive(instance);
    const bool garbled = (work.ending != Outcome::completed && work.ending != Outcome::refused &&
                          !says_ready(scenario, *probe));
    // The guess is believed only if our own protocol fails again: the target may just have become ready.
    if (!other.empty() && (garbled || work.status == 400)) throw cannot_run("the target speaks " + other);
    other.clear();
    if (work.status == 400 && !std::exchange(tried_tls, true)) {
      other = what_it_speaks(life, instance, client, true);
    } else if (garbled && Clock::now() >= next_guess) {
      other = what_it_speaks(life, instance, client, false);
      next_guess = Clock::now() + 2s;
    }
    if (!other.empty()) continue;
    if (says_ready(scenario, *probe)) return work.ended - work.sent;

    // No wait will fix a bad certificate, or bytes that are not HTTP.
    const Clock::duration waited = Clock::now() - began;
    if (garbled && client.route.tls && scenario.cert.empty() && waited > 500ms &&
        asks_for_certificate(client))
      throw cannot_run("the target asks for a client certificate, and hangs up: give --cert and --key",
                       instance.log().tail());
    if (garbled && !work.detail.empty() && waited > 2s)
      throw cannot_run(check + " on " + client.route.address.text() + " keeps getting " + what_it_got(work),
                       instance.log().tail());
    if (work.ending != Outcome::timeout || last_answer.empty()) last_answer = what_it_got(work);
    if (Clock::now() >= deadline)
      throw cannot_run(fmt::format("the target was not ready within {}: {} got {}. Check --ready and "
                                   "--protocol, or raise --start-timeout",
                                   show(scenario.start_timeout), check, last_answer),
                       instance.log().tail());
    life.loop.pass(
        std::chrono::duration_cast<Duration>(std::clamp<Clock::duration>(waited / 10, 2ms, 100ms)));
  }
}

/// One worker may answer while the others are still being forked (100 ms apart in gunicorn), or while their
/// parent has yet to notice that they are up (Sanic). A signal is then missed, which no deploy would provoke.
void await_workers(Lifetime& life) {
  if (std::ranges::count_if(life.recorder.history.tree, std::not_fn(&Process::is_wrapper)) < 2) return;
  const auto is_starting = [](int pid) { return age_of(pid) < threshold::worker_age || is_busy(pid); };
  life.pause("its workers to start", threshold::fork_pause);
  life.await(
      "its workers to start", threshold::workers_start,
      [&] { return std::ranges::none_of(life.instance().pids(), is_starting); }, 10ms);
  life.record_processes();
}

}  // namespace stopdrill

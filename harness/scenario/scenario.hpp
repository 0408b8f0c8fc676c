#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "scenario/names.hpp"
#include "scenario/platform.hpp"

namespace stopdrill {

struct Variable {
  std::string name;
  std::string value;
};

/// Something to start: a command, or an image with the arguments that replace its CMD.
/// Any text in it may contain placeholders.
struct Program {
  std::vector<std::string> command;
  std::string image;
  std::vector<Variable> env;
  std::string cwd;     ///< Absolute; empty for the current folder. Hooks run there too, but no container.
  std::string before;  ///< A shell command, run once before each start.
  std::optional<int> port;

  // Only with an image.
  bool init = false;
  std::vector<std::string> entrypoint;  ///< Replaces the image's, unless empty.
  std::vector<std::string> volumes;     ///< `SOURCE:PATH[:OPTIONS]`; a source folder is absolute.
  std::string network;
  std::string user;
  std::string workdir;
  bool mounts_tmp = false;  ///< It needs `{tmp}` although none of its own fields names it.

  bool is_given() const { return !command.empty() || !image.empty(); }
  /// Whether it listens on this machine's network, not on a container's own.
  bool shares_network() const { return image.empty() || network == "host"; }
};

/// A program that the target needs, such as a database. It is ready when its log matches `ready_log` or,
/// without that, when it listens on its port.
struct Service {
  std::string name;
  Program program;
  std::string ready_log;
};

struct Dependency {
  std::string name;
  std::string address;  ///< `HOST:PORT`, or a service's placeholder.
};

struct SignalStep {
  Signal signal = Signal::term;
  Duration after{};  ///< Since the step before.
};

/// The hook that runs before the signal. At most one field is set.
struct PreStop {
  Duration sleep{};
  std::vector<std::string> command;  ///< Shell text from the user is `/bin/sh -c TEXT`.
  std::string get;                   ///< A path on the target, from a manifest's `httpGet`.

  /// Whether it does something to the target, and so may itself begin the drain.
  bool acts() const { return !command.empty() || !get.empty(); }
};

struct Expectation {
  std::optional<Verdict> verdict;
  std::vector<FindingId> findings;
  std::vector<Outcome> outcomes;
};

/// A variable's value that was written into a scenario's text, with the letters and digits next to it
/// there: the `v` of `v${TAG}`.
struct Substitution {
  std::string name;
  std::string value;
  std::string before;
  std::string after;
};

/// What was taken from `--manifest`.
struct Manifest {
  std::string file;                    ///< Empty if there is none.
  std::string container;               ///< As the user named it.
  std::vector<std::string> options;    ///< The names of the options that it set.
  std::vector<std::string> variables;  ///< The names of the target's variables that it set.

  bool sets(std::string_view option) const { return std::ranges::count(options, option) > 0; }
};

/// One kind of request that the drills send.
struct Request {
  std::string path = "/";
  std::string method = "GET";        ///< As in curl, POST when there is data and no -X. POST for gRPC.
  std::vector<std::string> headers;  ///< `Name: value`.
  std::optional<std::string> data;   ///< The bytes to send, also when they came from `data_file`.
  std::string data_file;
  std::vector<int> expect_status;
  std::string expect_body;
};

/// A target, its requests, a platform and a choice of drills. The fields are the checked options. An
/// empty one was not given.
struct Scenario {
  std::string name;
  std::string file;
  std::vector<std::string> notes;  ///< What could not be read from the manifest. Reports show these.
  /// Reasons why it can fail but cannot pass, such as a container of its pod that is not run.
  std::vector<std::string> doubts;
  Manifest manifest;
  std::vector<Substitution> substitutions;  ///< Recorded so that reports can mask them.

  Program target;
  std::string unix_socket;
  std::string ready;
  std::vector<std::string> ready_headers;  ///< Of a manifest's probe. They replace `headers` of that name.
  Duration start_timeout = 30s;
  Via via = Via::direct;
  std::vector<Dependency> dependencies;
  std::vector<Service> services;

  Protocol protocol = Protocol::http;
  std::vector<Request> requests{1};  ///< Never empty.
  std::optional<Duration> timeout;
  int concurrency = 8;
  bool tls = false;  ///< Also set by https, h2, `cacert` and `cert`.
  std::string cacert;
  std::string cert;
  std::string key;

  std::string platform = "process";  ///< `docker` for an image, unless another was given.
  std::vector<Signal> signals;       ///< The drills run once for each; none means the platform's.
  std::vector<SignalStep> schedule;  ///< The `signals:` key. Never set with `signals`.
  std::vector<Duration> at;
  std::optional<Duration> grace;
  std::optional<Duration> hold;
  std::optional<Duration> lag;
  PreStop pre_stop;

  std::string enqueue;
  std::string job_started;
  std::string job_done;
  Duration recover = 30s;

  std::vector<DrillName> drills;
  bool all_drills = false;
  bool strict = false;
  std::vector<FindingId> allow;
  std::optional<Duration> max_exit;
  std::vector<std::string> expect_log;
  std::string after;
  int repeat = 1;
  std::optional<Expectation> expect;

  /// One of `requests`, such as `Work::request`.
  const Request& request(std::size_t index = 0) const { return requests.at(index); }
  Request& request(std::size_t index = 0) { return requests.at(index); }

  bool is_worker() const { return !enqueue.empty(); }
  /// Whether the work is an HTTP/1.1 request with a response that ends.
  bool is_http1() const { return protocol == Protocol::http || protocol == Protocol::https; }
  bool is_http2() const { return stopdrill::is_http2(protocol); }
  /// Whether the work is a stream that only the target's shutdown ends.
  bool is_endless() const {
    return protocol == Protocol::websocket || protocol == Protocol::sse ||
           (protocol == Protocol::grpc && request().path == "/grpc.health.v1.Health/Watch");
  }
  /// Whether sending the requests many times changes nothing. Any gRPC call but a health check might.
  bool is_safe() const {
    return std::ranges::all_of(requests, [&](const Request& one) {
      if (protocol == Protocol::grpc) return one.path.starts_with("/grpc.health.v1.Health/");
      return one.method == "GET" || one.method == "HEAD" || one.method == "OPTIONS";
    });
  }
  const char* default_platform() const { return target.image.empty() ? "process" : "docker"; }
  /// A WebSocket's data is a message, not the body of its handshake.
  const char* default_method(const Request& one) const {
    return protocol == Protocol::grpc || (one.data && protocol != Protocol::websocket) ? "POST" : "GET";
  }
  Duration baseline_timeout() const { return timeout.value_or(30s); }
  Duration hold_time() const { return hold.value_or(std::min<Duration>(200ms, grace_period() / 2)); }
  Duration grace_period() const { return grace.value_or(platform_named(platform).grace); }
  /// How long the pre-stop hook may run before the signal is sent anyway.
  Duration hook_limit() const;
  /// The time from the signal to SIGKILL.
  Duration grace_after_hook(Duration hook_took) const;
  /// The highest status of `ready` that means ready. The kubelet and `curl -f` accept a redirect.
  int last_ready_status() const { return manifest.sets("ready") ? 399 : 299; }
  std::optional<Duration> routing_lag() const { return lag ? lag : platform_named(platform).lag; }
};

}  // namespace stopdrill

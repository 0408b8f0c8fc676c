#pragma once

#include <memory>

#include "os/sockets.hpp"
#include "scenario/scenario.hpp"
#include "text/pattern.hpp"
#include "traffic/decoder.hpp"
#include "traffic/recorder.hpp"
#include "traffic/tls.hpp"

// What a drill sees of any protocol.
namespace stopdrill {

/// A target's address, and the protocol to use with it.
struct Route {
  Address address;
  Protocol protocol = Protocol::http;
  bool tls = false;
};

class BodyTokenizer;
class Client;
class Connection;
class Exchange;
enum class ConnectionEnd;

/// What to send, and how.
struct RequestOptions {
  /// A readiness check of this path, in place of the user's request; for gRPC, empty is the health service.
  std::optional<std::string> probe;
  std::size_t request = 0;  ///< Which of `Scenario::requests`. A probe takes only its headers.
  HoldKind hold = HoldKind::none;
  bool reuse = false;                   ///< Take an open connection if there is one.
  bool keep = false;                    ///< Leave the connection open afterwards.
  bool holdable = false;                ///< With `keep`: a later request on the connection may be held.
  bool close_after_head = false;        ///< Close an endless stream, as completed, once it has begun.
  int more_to_follow = 0;               ///< How many more of its kind are about to be sent.
  std::vector<std::uint64_t> prefixes;  ///< Take the body's digest at these lengths too, in rising order.
  std::vector<std::string> headers;     ///< For a probe: `Name: value`, in place of the user's of that name.
  std::function<void(Exchange&)> on_done;  ///< Called from the loop when it ends.
};

/// One request or stream, from its sending to its end. Destroying it closes its connection.
class Exchange {
 public:
  Exchange(Client& client, RequestOptions options);
  Exchange(const Exchange&) = delete;
  virtual ~Exchange();

  /// Whether there is proof that the target has read what was sent. Without `sockets` the kernel gives none.
  virtual bool is_proved_read(Sockets* sockets) = 0;
  /// Whether a stalled reader leaves part of a response of this length inside the target.
  virtual bool blocks_response(Sockets& /*sockets*/, std::uint64_t /*length*/) { return false; }
  /// Ends its hold.
  void release();
  /// Gives up on it, and records a timeout.
  void abandon();
  /// Closes an endless stream that has been answered, and records it as completed.
  void close_stream();

  bool done() const { return done_; }
  /// The first bytes of a probe's response body.
  const std::string& body() const { return body_; }
  /// The value of the response's `proxy_header`.
  const std::string& proxy_header_value() const { return proxy_header_value_; }

  Work work;
  std::vector<Prefix> prefixes;  ///< The digests that `RequestOptions::prefixes` asked for.

 protected:
  /// What its hold keeps back at the moment.
  Withheld withheld() const { return work.released ? Withheld::nothing : work.withheld(); }
  /// Sends or reads what was withheld.
  virtual void end_hold() {}
  /// Stops all callbacks and gives the connection up.
  virtual void disconnect() = 0;

  void begin_response();
  void take_header(std::string_view name, std::string_view value);
  void take_body(std::string_view bytes);
  void finish(Outcome ending, int curl);
  /// Ends it as `truncated` if the response had begun, else as `reset`.
  void fail(int curl, std::string detail);
  /// Ends it as lost with the connection, with the code that curl would give.
  void lose(ConnectionEnd how, std::string detail = "");

  Client& client_;
  const RequestOptions options_;

 private:
  /// Returns whether more is wanted.
  bool take_decoded(std::string_view bytes);
  void compare_body();

  Decoder decoder_;
  std::unique_ptr<BodyTokenizer> tokenizer_;
  std::size_t decoded_ = 0;
  std::string body_;
  std::string proxy_header_value_;
  bool done_ = false;
};

/// A request with its placeholders filled in.
struct HttpRequest {
  std::string method;
  std::string path;
  std::string server_name;  ///< For TLS: the name in the user's Host header, or `localhost`.
  std::string authority;    ///< The Host header, unless `headers` has one.
  /// An empty value removes a default, as in curl.
  std::vector<std::pair<std::string, std::string>> headers;
  std::shared_ptr<const std::string> body;

  const std::string* header(std::string_view name) const;
  /// Whether that header contains `word`, which is in lower case.
  bool header_has(std::string_view name, std::string_view word) const;
  bool is_chunked() const { return header_has("Transfer-Encoding", "chunked"); }
};

/// The name and the value of `Name: value`.
std::pair<std::string, std::string> split_header(std::string_view line);
std::string lower(std::string_view text);

/// Makes exchanges on one route. It must outlive them.
class Client {
 public:
  struct Setup {
    Loop& loop;
    Recorder& recorder;
    const Scenario& scenario;
    Route route;
    std::function<std::string(const std::string&)> fill;  ///< Fills in placeholders.
  };

  static std::unique_ptr<Client> open(const Setup& setup);
  virtual ~Client() = default;

  virtual std::unique_ptr<Exchange> begin(const RequestOptions& options) = 0;
  /// Whether this protocol can hold work in that way.
  virtual bool can_hold(HoldKind hold) const = 0;
  /// Connections that are open with no work on them.
  virtual int idle_connections() = 0;
  /// Whether a request that asks to reuse a connection would find one.
  virtual bool can_reuse() { return idle_connections() > 0; }
  /// Closes the idle ones.
  virtual void close_idle() = 0;

  /// The next request to send: a probe, or the user's with a fresh `{n}`.
  HttpRequest request_for(const RequestOptions& options) const;
  /// Whether that is a gRPC call; a probe of a path is not.
  bool is_call(const RequestOptions& options) const {
    return route.protocol == Protocol::grpc && options.probe.value_or("").empty();
  }
  /// The pattern of `--expect-body` for one of the scenario's requests, if it has one.
  const std::optional<Pattern>& expected_body(std::size_t index) const {
    return prepared_.at(index).expected_body;
  }
  const Tls& tls() const { return tls_; }
  /// If the route has TLS, starts it on a new connection, and offers one ALPN protocol.
  void secure(Connection& connection, const HttpRequest& request, std::string_view protocol);

  Loop& loop;
  Recorder& recorder;
  const Scenario& scenario;
  const Route route;

 protected:
  explicit Client(const Setup& setup);

 private:
  /// One of the scenario's requests, with every placeholder filled in but `{n}`.
  struct Prepared {
    HttpRequest request;
    bool has_number_in_body = false;
    std::optional<Pattern> expected_body;
  };

  std::vector<Prepared> prepared_;
  Tls tls_;
};

// Each protocol defines its own, in its source file.
std::unique_ptr<Client> open_http1(const Client::Setup& setup);
std::unique_ptr<Client> open_http2(const Client::Setup& setup);
std::unique_ptr<Client> open_websocket(const Client::Setup& setup);

/// A number that this run has not given out, and that an earlier run is unlikely to have.
std::string fresh_number();

}  // namespace stopdrill

#pragma once

#include <memory>

#include "os/sockets.hpp"
#include "scenario/scenario.hpp"
#include "text/pattern.hpp"
#include "traffic/recorder.hpp"

// What a drill sees of any protocol.
namespace stopdrill {

/// The way to a target, and the protocol spoken on it.
struct Route {
  Address address;
  Protocol protocol = Protocol::http;
  bool tls = false;
};

class Exchange;

/// What to send, and how.
struct RequestOptions {
  /// A readiness check of this path, in place of the user's request; for gRPC, empty is the health service.
  std::optional<std::string> probe;
  std::size_t request = 0;  ///< Otherwise, which of `Scenario::requests`.
  HoldKind hold = HoldKind::none;
  bool reuse = false;                   ///< Take an open connection if there is one.
  bool keep = false;                    ///< Leave the connection open afterwards.
  bool holdable = false;                ///< With `keep`: a later request on the connection may be held.
  bool close_after_head = false;        ///< Hang up, and call it completed, once an endless stream has begun.
  int following = 0;                    ///< How many more of its kind are about to be sent.
  std::vector<std::uint64_t> prefixes;  ///< Take the body's digest at these lengths too, in rising order.
  std::vector<std::string> headers;     ///< For a probe: `Name: value`, in place of the user's of that name.
  std::function<void(Exchange&)> on_done;  ///< Called from the loop when it ends.
};

class Client;
class Decoder;
class BodyWords;

/// One piece of work on its way. Destroying it hangs up.
class Exchange {
 public:
  Exchange(Client& client, RequestOptions ask);
  Exchange(const Exchange&) = delete;
  virtual ~Exchange();

  /// Whether there is proof that the target has read what was sent. Without `sockets` the kernel gives none.
  virtual bool prove(Sockets* sockets) = 0;
  /// Whether a stalled reader leaves part of a response of this length inside the target.
  virtual bool pins(Sockets& /*sockets*/, std::uint64_t /*length*/) { return false; }
  /// Ends its hold.
  void release();
  /// Gives up on it, as a time-out.
  void abandon();
  /// Hangs up on an endless stream that is still in good order, as completed.
  void leave();

  bool done() const { return done_; }
  const RequestOptions& ask() const { return ask_; }
  /// The first bytes of a probe's response body.
  const std::string& body() const { return body_; }

  /// The value of the response's `proxy_header`.
  const std::string& proxy_note() const { return proxy_note_; }

  Work work;
  std::vector<Prefix> prefixes;

 protected:
  virtual void send_rest() {}
  /// Stops all callbacks and gives the connection up.
  virtual void disconnect() = 0;

  void begin_response();
  void take_header(std::string_view name, std::string_view value);
  void take_body(std::string_view bytes);
  void finish(Outcome wire, int curl);
  /// Ends it as lost with the connection, with the code that curl would give.
  void lose(bool reset);
  void refuse();

  Client& client_;

 private:
  /// Says whether more is wanted.
  bool take_decoded(std::string_view bytes);
  void compare_body();

  RequestOptions ask_;
  std::unique_ptr<Decoder> decoder_;
  std::unique_ptr<BodyWords> words_;
  std::size_t decoded_ = 0;
  std::string body_;
  std::string proxy_note_;
  bool done_ = false;
};

/// The user's request with its placeholders resolved, but for `{n}`.
struct HttpRequest {
  std::string method = "GET";
  std::string path;
  std::vector<std::pair<std::string, std::string>>
      headers;  ///< An empty value removes a default, as in curl.
  std::shared_ptr<const std::string> body;

  const std::string* header(std::string_view name) const;
};

struct TlsContext;

/// Makes exchanges on one route. It must outlive them.
class Client {
 public:
  using Fill = std::function<std::string(const std::string&)>;
  struct Setup {
    Loop& loop;
    Recorder& recorder;
    const Scenario& scenario;
    Route route;
    Fill fill;
  };

  static std::unique_ptr<Client> open(const Setup& setup);
  virtual ~Client() = default;

  virtual std::unique_ptr<Exchange> begin(const RequestOptions& ask) = 0;
  /// Whether this protocol can hold work in that way.
  virtual bool can_hold(HoldKind hold) const = 0;
  /// Connections that are open with no work on them.
  virtual int idle_connections() = 0;
  /// Whether a request that asks to reuse a connection would find one.
  virtual bool can_reuse() { return idle_connections() > 0; }
  /// Closes the idle ones.
  virtual void hang_up() = 0;

  /// The next request to send: a probe, or the user's with a fresh `{n}`. It has every header but Host.
  HttpRequest request_for(const RequestOptions& ask) const;
  /// Whether that is a gRPC call; a probe of a path is not.
  bool is_call(const RequestOptions& ask) const {
    return route.protocol == Protocol::grpc && ask.probe.value_or("").empty();
  }
  /// The name that a certificate should bear: the Host header's, or `localhost`.
  std::string server_name() const;
  /// The default Host header.
  std::string authority() const;

  Loop& loop;
  Recorder& recorder;
  const Scenario& scenario;
  const Route route;
  std::optional<Pattern> expected_body;
  struct {
    std::string cacert, cert, key;
  } certificates;
  std::shared_ptr<TlsContext> tls_context;  ///< Made by the first Wire that needs it.

 protected:
  explicit Client(const Setup& setup);
  const HttpRequest& request() const { return request_; }

 private:
  HttpRequest request_;
  bool numbered_body_ = false;
};

// One file each.
std::unique_ptr<Client> open_http(const Client::Setup& setup);
std::unique_ptr<Client> open_http2(const Client::Setup& setup);
std::unique_ptr<Client> open_websocket(const Client::Setup& setup);

/// A number that this run has not given out, and that an earlier run is unlikely to have.
std::string fresh_number();

}  // namespace stopdrill

#pragma once

#include <memory>
#include <string>

struct ssl_st;
struct ssl_ctx_st;

namespace stopdrill {

class Client;

/// The TLS settings of a route, for libcurl and for our own connections. The server is the user's own, so its
/// certificate is checked only if the scenario names an authority.
class Tls {
 public:
  /// Paths of PEM files. Each may be empty.
  Tls(std::string cacert, std::string cert, std::string key);
  Tls(const Tls&) = delete;

  /// Applies the settings to an OpenSSL context that libcurl has made. Throws if a file cannot be used.
  void configure(ssl_ctx_st* context, const std::string& server_name) const;
  /// A client session that offers one ALPN protocol, for the caller to free. Throws in the same case.
  ssl_st* new_session(const std::string& server_name, std::string_view protocol);
  /// Whether a server has asked for a client certificate.
  bool was_asked_for_certificate() const { return asked_for_certificate_; }

 private:
  void load_certificates(ssl_ctx_st* context) const;

  std::string cacert_, cert_, key_;
  std::shared_ptr<ssl_ctx_st> context_;  ///< For our own connections, made by the first.
  bool asked_for_certificate_ = false;
};

/// Makes a handshake, to see whether the server asks for a client certificate.
bool asks_for_certificate(Client& client);

/// OpenSSL's reason for the last failure; empty if the connection only ended.
std::string tls_failure(ssl_st* session);

}  // namespace stopdrill

#include "traffic/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "text/error.hpp"
#include "traffic/client.hpp"
#include "traffic/connection.hpp"

namespace stopdrill {
namespace {

/// The certificate must be for this host name or IP address, if it is checked at all.
void require_name(X509_VERIFY_PARAM* checks, const std::string& name) {
  if (!X509_VERIFY_PARAM_set1_ip_asc(checks, name.c_str()))
    X509_VERIFY_PARAM_set1_host(checks, name.c_str(), 0);
}

}  // namespace

Tls::Tls(std::string cacert, std::string cert, std::string key)
    : cacert_(std::move(cacert)), cert_(std::move(cert)), key_(key.empty() ? cert_ : std::move(key)) {}

void Tls::load_certificates(SSL_CTX* context) const {
  const auto require = [](int result, const std::string& file) {
    if (result != 1) throw cannot_run("cannot use " + file + " for TLS: " + tls_failure(nullptr));
  };
  ERR_clear_error();
  if (!cacert_.empty()) {
    require(SSL_CTX_load_verify_locations(context, cacert_.c_str(), nullptr), cacert_);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    // As in curl, the file need not hold a root certificate.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  }
  if (!cert_.empty()) {
    require(SSL_CTX_use_certificate_chain_file(context, cert_.c_str()), cert_);
    require(SSL_CTX_use_PrivateKey_file(context, key_.c_str(), SSL_FILETYPE_PEM), key_);
  }
}

void Tls::configure(SSL_CTX* context, const std::string& server_name) const {
  load_certificates(context);
  require_name(SSL_CTX_get0_param(context), server_name);
}

SSL* Tls::new_session(const std::string& server_name, std::string_view protocol) {
  if (!context_) {
    const std::shared_ptr<SSL_CTX> made(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
    load_certificates(made.get());
    SSL_CTX_set_mode(made.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    // A process that dies sends no close_notify; the protocol above tells whether anything was cut.
    SSL_CTX_set_options(made.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
    const auto on_asked = [](SSL*, void* asked) { return int{*static_cast<bool*>(asked) = true}; };
    SSL_CTX_set_cert_cb(made.get(), on_asked, &asked_for_certificate_);
    context_ = made;
  }
  const std::string offer = static_cast<char>(protocol.size()) + std::string(protocol);
  SSL* session = SSL_new(context_.get());
  SSL_set_tlsext_host_name(session, server_name.c_str());
  require_name(SSL_get0_param(session), server_name);
  SSL_set_alpn_protos(session, reinterpret_cast<const unsigned char*>(offer.data()),
                      static_cast<unsigned>(offer.size()));
  return session;
}

bool asks_for_certificate(Client& client) {
  Connection connection(client.loop, dial(client.route.address), {});
  client.secure(connection, client.request_for({}), client.scenario.is_http2() ? "h2" : "http/1.1");
  client.loop.within(1s, [&] { return connection.flushed() || connection.closed(); });
  return client.tls().was_asked_for_certificate();
}

std::string tls_failure(SSL* session) {
  if (session && SSL_get_verify_mode(session) == SSL_VERIFY_PEER &&
      SSL_get_verify_result(session) != X509_V_OK)
    return std::string("a certificate that fails the --cacert check for the name ") +
           SSL_get_servername(session, TLSEXT_NAMETYPE_host_name) + " (" +
           X509_verify_cert_error_string(SSL_get_verify_result(session)) + ")";
  const char* reason = ERR_reason_error_string(ERR_get_error());
  return reason ? reason : "";
}

}  // namespace stopdrill

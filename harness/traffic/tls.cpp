#include "traffic/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "text/error.hpp"
#include "traffic/client.hpp"
#include "traffic/connection.hpp"

namespace stopdrill {

struct TlsContext {
  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context{SSL_CTX_new(TLS_client_method()), SSL_CTX_free};
  bool asked_for_certificate = false;
};

namespace {

std::shared_ptr<TlsContext> make_context(const Client& client) {
  auto made = std::make_shared<TlsContext>();
  SSL_CTX* context = made->context.get();
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  // A process that dies sends no close_notify; the protocol above tells whether anything was cut.
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_cert_cb(
      context, [](SSL*, void* asked) { return int{*static_cast<bool*>(asked) = true}; },
      &made->asked_for_certificate);
  const auto require = [](int result, const std::string& file) {
    if (result != 1) throw cannot_run("cannot use " + file + " for TLS: " + tls_failure(nullptr));
  };
  const auto& [cacert, cert, key] = client.certificates;
  if (!cacert.empty()) {
    require(SSL_CTX_load_verify_locations(context, cacert.c_str(), nullptr), cacert);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  }
  if (!cert.empty()) {
    require(SSL_CTX_use_certificate_chain_file(context, cert.c_str()), cert);
    require(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM), key);
  }
  return made;
}

}  // namespace

SSL* new_tls_session(Client& client, int fd, std::string_view protocol) {
  if (!client.tls_context) client.tls_context = make_context(client);
  SSL* session = SSL_new(client.tls_context->context.get());
  const std::string name = client.server_name();
  const std::string offer = static_cast<char>(protocol.size()) + std::string(protocol);
  SSL_set_fd(session, fd);
  SSL_set_tlsext_host_name(session, name.c_str());
  SSL_set1_host(session, name.c_str());
  SSL_set_alpn_protos(session, reinterpret_cast<const unsigned char*>(offer.data()),
                      static_cast<unsigned>(offer.size()));
  return session;
}

bool asks_for_certificate(Client& client) {
  Connection wire(client.loop, dial(client.route.address),
                  {.data = [](std::string_view) {}, .end = [](Connection::End) {}});
  wire.secure(client, client.scenario.is_http2() ? "h2" : "http/1.1");
  client.loop.within(1s, [&] { return wire.flushed() || wire.closed(); });
  return client.tls_context->asked_for_certificate;
}

std::string tls_failure(SSL* session) {
  if (session && SSL_get_verify_mode(session) == SSL_VERIFY_PEER &&
      SSL_get_verify_result(session) != X509_V_OK)
    return std::string("a certificate that --cacert does not vouch for under the name ") +
           SSL_get_servername(session, TLSEXT_NAMETYPE_host_name) + " (" +
           X509_verify_cert_error_string(SSL_get_verify_result(session)) + ")";
  const char* reason = ERR_reason_error_string(ERR_get_error());
  return reason ? reason : "";
}

}  // namespace stopdrill

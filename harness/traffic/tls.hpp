#pragma once

#include <string>

struct ssl_st;

namespace stopdrill {

class Client;

/// An OpenSSL client session on a socket, for the caller to free. The server is our own instance, so its
/// certificate is checked only if the scenario names an authority.
ssl_st* new_tls_session(Client& client, int fd, std::string_view protocol);

/// Makes a handshake, to see whether the server asks for a client certificate.
bool asks_for_certificate(Client& client);

/// OpenSSL's reason for the last failure; empty if the connection merely ended.
std::string tls_failure(ssl_st* session);

}  // namespace stopdrill

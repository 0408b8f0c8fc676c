#pragma once

#include <string>

struct ssl_st;

namespace stopdrill {

class Client;

/// An OpenSSL client session on a socket, for the caller to free. The server is our own instance, so its
/// certificate is checked only if the scenario names an authority.
ssl_st* new_tls_session(Client& client, int fd, std::string_view protocol);

/// OpenSSL's reason for the last failure; empty if the connection merely ended.
std::string tls_failure(ssl_st* session);

}  // namespace stopdrill

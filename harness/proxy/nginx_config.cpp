#include "proxy/nginx_config.hpp"

#include <fmt/format.h>

#include "history/history.hpp"
#include "text/error.hpp"

namespace stopdrill {
namespace {

std::string quoted_path(const std::string& text) {
  // nginx has no escape for a dollar sign, and expands it in some directives.
  if (text.find_first_of("\"\\$\r\n") != std::string::npos)
    throw cannot_run("nginx cannot take a path with a quote, backslash, dollar sign or line break: " + text);
  return '"' + text + '"';
}

/// Only nginx's gRPC module speaks HTTP/2 to an upstream; it carries any request.
std::string location(const Scenario& scenario) {
  const std::string_view module = scenario.is_http2() ? "grpc" : "proxy";
  std::string text = fmt::format(R"(
      {0}_pass {1}{2}://target;
      {0}_next_upstream off;
      {0}_read_timeout 1d;
      {0}_send_timeout 1d;
      {0}_buffer_size 32k;)",
                                 module, scenario.is_http2() ? "grpc" : "http", scenario.tls ? "s" : "");
  if (!scenario.cert.empty())
    text += fmt::format("\n      {0}_ssl_certificate {1};\n      {0}_ssl_certificate_key {2};", module,
                        quoted_path(scenario.cert),
                        quoted_path(scenario.key.empty() ? scenario.cert : scenario.key));
  if (scenario.tls) text += fmt::format("\n      {}_ssl_protocols TLSv1.2 TLSv1.3;", module);
  if (scenario.is_http2()) return text + "\n      grpc_set_header Host $host;";
  return text + R"(
      proxy_buffers 4 32k;
      proxy_buffering off;
      proxy_request_buffering off;
      proxy_http_version 1.1;
      proxy_set_header Host $http_host;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection $upgrade_or_nothing;)";
}

}  // namespace

std::string nginx_config(const Scenario& scenario, const NginxSetup& setup) {
  // nginx pools its upstream connections by default from 1.29.7 on, 32 of them; this does so on any version.
  // Upstream HTTP/1.0 would hide a cut stream, and `Connection: close` makes Go answer before the body.
  return fmt::format(R"(daemon off;
{user}worker_processes 1;
worker_rlimit_nofile {connections};
pid nginx.pid;
error_log stderr notice;
events {{ worker_connections {connections}; }}
http {{
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
  uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  client_max_body_size 0;
  client_body_timeout 1d;
  large_client_header_buffers 4 64k;
  underscores_in_headers on;
  map $http_upgrade $upgrade_or_nothing {{ default upgrade; "" ""; }}
  upstream target {{ server {upstream} max_fails=0; keepalive 32;{single_use} }}
  server {{
    listen {listen} backlog=4096{http2};
    location / {{
      add_header {header} "$connection $upstream_bytes_sent" always;{location}
    }}
  }}
}}
)",
                     fmt::arg("user", setup.as_root ? "user root;\n" : ""),
                     fmt::arg("connections", setup.connections),
                     fmt::arg("upstream", setup.upstream.starts_with("unix:") ? quoted_path(setup.upstream)
                                                                              : setup.upstream),
                     fmt::arg("single_use", setup.pools ? "" : " keepalive_requests 1;"),
                     fmt::arg("listen", setup.listen), fmt::arg("http2", scenario.is_http2() ? " http2" : ""),
                     fmt::arg("header", proxy_header), fmt::arg("location", location(scenario)));
}

}  // namespace stopdrill

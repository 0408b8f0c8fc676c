// One HTTP/1.1 request through libcurl, guarded against the defaults that would hide a loss.
#include <unistd.h>

#include "traffic/http1.hpp"

namespace stopdrill {
namespace {

class CurlExchange : public Http1Exchange {
 public:
  CurlExchange(Http1Client& client, const RequestOptions& options, Transfers& transfers,
               std::unique_ptr<CurlConnection> idle)
      : Http1Exchange(client, options), pool_(client), connection_(std::move(idle)) {
    set_connection();
    set_request();
    set_callbacks();
    transfers.add(*easy_, [this](CURLcode code) { classify(code); });
  }

  bool is_proved_read(Sockets* sockets) override {
    if (work.answered) return true;
    const bool sent =
        attempts_ > 0 && easy_->info(CURLINFO_REQUEST_SIZE) > 0 &&
        (!request_.body || easy_->info<curl_off_t>(CURLINFO_SIZE_UPLOAD_T) >= std::ssize(*request_.body));
    return sent && sockets && sockets->has_read(fd_, client_.route.address);
  }

 private:
  using Self = CurlExchange*;

  void set_connection() {
    work.reused = connection_ != nullptr;
    if (connection_) fd_ = connection_->fd;
    easy_->set(CURLOPT_FRESH_CONNECT, long{!work.reused});
    easy_->set(CURLOPT_FORBID_REUSE, long{!options_.keep});

    const Address& address = client_.route.address;
    if (address.host.starts_with('@'))
      easy_->set(CURLOPT_ABSTRACT_UNIX_SOCKET, address.host.substr(1));
    else if (address.is_unix())
      easy_->set(CURLOPT_UNIX_SOCKET_PATH, address.host);
    else
      easy_->connect_to(address.text());

    if (!connection_ && options_.keep) connection_ = std::make_unique<CurlConnection>();
    if (!connection_) return;
    const curl_closesocket_callback close = [](void* kept, curl_socket_t fd) {
      if (static_cast<CurlConnection*>(kept)->fd == fd) static_cast<CurlConnection*>(kept)->fd = -1;
      return ::close(fd);
    };
    easy_->set(CURLOPT_SHARE, connection_->share);
    easy_->set(CURLOPT_CLOSESOCKETFUNCTION, close);
    easy_->set(CURLOPT_CLOSESOCKETDATA, connection_.get());
  }

  void set_request() {
    easy_->set(CURLOPT_URL,
               (client_.route.tls ? "https://" : "http://") + request_.authority + request_.path);
    easy_->set(CURLOPT_PATH_AS_IS, 1L);
    easy_->set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    if (client_.route.tls) set_tls();
    for (const auto& [name, value] : request_.headers)
      easy_->add_header(std::string(name).append(": ").append(value));
    if (request_.method == "HEAD") easy_->set(CURLOPT_NOBODY, 1L);
    if (request_.method != "GET" || request_.body) easy_->set(CURLOPT_CUSTOMREQUEST, request_.method);
    if (!request_.body) return;
    // A 100 Continue proves nothing, and libcurl would wait a second for it.
    if (!request_.header("Expect")) easy_->add_header("Expect:");
    easy_->set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body->size()));
    easy_->set(CURLOPT_POSTFIELDS, request_.body->data());
  }

  /// The checks are those of `Tls`, so libcurl's own are off.
  void set_tls() {
    const curl_ssl_ctx_callback configure = [](CURL*, void* context, void* self) {
      const auto apply = [&] {
        Self(self)->client_.tls().configure(static_cast<ssl_ctx_st*>(context),
                                            Self(self)->request_.server_name);
      };
      return Self(self)->easy_->guard(apply) ? CURLE_OK : CURLE_ABORTED_BY_CALLBACK;
    };
    easy_->set(CURLOPT_SSL_CTX_FUNCTION, configure);
    for (const CURLoption check : {CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST}) easy_->set(check, 0L);
    // Otherwise libcurl loads the system's authorities for each connection, even with its checks off.
    for (const CURLoption authorities : {CURLOPT_CAINFO, CURLOPT_CAPATH}) easy_->set(authorities, nullptr);
  }

  void set_callbacks() {
    easy_->receive_body([this](std::string_view bytes) { take_content(bytes); });
    const curl_write_callback head = [](char* data, std::size_t, std::size_t size, void* self) {
      return Self(self)->on_head_line({data, size}) ? size : 0;
    };
    // libcurl silently retries when a reused connection dies: on a new one, or on another that is open.
    const curl_prereq_callback sending = [](void* self, char*, char*, int, int) noexcept {
      return ++Self(self)->attempts_ > 1 ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
    };
    const curl_opensocket_callback open = [](void* self, curlsocktype, curl_sockaddr* address) noexcept {
      return Self(self)->open_socket(address->family);
    };
    easy_->set(CURLOPT_HEADERFUNCTION, head);
    easy_->set(CURLOPT_PREREQFUNCTION, sending);
    easy_->set(CURLOPT_OPENSOCKETFUNCTION, open);
    for (const CURLoption data :
         {CURLOPT_HEADERDATA, CURLOPT_PREREQDATA, CURLOPT_OPENSOCKETDATA, CURLOPT_SSL_CTX_DATA})
      easy_->set(data, this);
  }

  /// Returns whether to go on.
  bool on_head_line(std::string_view line) noexcept {
    work.status = static_cast<int>(easy_->info(CURLINFO_RESPONSE_CODE));
    return easy_->guard([&] { take_head_line(line.substr(0, line.find_last_not_of("\r\n") + 1)); }) &&
           !has_enough() && !is_head_too_long();
  }

  curl_socket_t open_socket(int family) noexcept {
    // This would be a retry. libcurl then fails with CURLE_COULDNT_CONNECT.
    if (attempts_ > 0) return CURL_SOCKET_BAD;
    work.reused = false;
    fd_ = ::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd_ < 0) socket_error_ = errno;
    if (connection_) connection_->fd = fd_;
    return fd_;
  }

  void classify(CURLcode code) {
    const long os_error = easy_->info(CURLINFO_OS_ERRNO);
    // When we run out of descriptors or ports, libcurl gives the code of a refusal.
    if (socket_error_ || os_error == EADDRNOTAVAIL) {
      errno = socket_error_ ? socket_error_ : EADDRNOTAVAIL;
      fail_to("open another connection");
    }
    const bool reset = os_error == ECONNRESET || os_error == EPIPE;
    if (code == CURLE_COULDNT_CONNECT && attempts_ == 0 && !reset) return lose(ConnectionEnd::refused);
    // A response cut inside its head is a success to libcurl.
    if (has_enough() || (code == CURLE_OK && has_head())) return complete();
    if (code == CURLE_OK) return finish(work.answered ? Outcome::truncated : Outcome::empty_reply, code);
    if (attempts_ > 1 || code == CURLE_COULDNT_CONNECT)
      return lose(reset ? ConnectionEnd::reset : ConnectionEnd::closed);
    if (code == CURLE_GOT_NOTHING) return lose(ConnectionEnd::closed);
    fail(code, explain(code));
  }

  const char* explain(CURLcode code) const {
    if (code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR || code == CURLE_PARTIAL_FILE) return "";
    // libcurl calls a header line of over 100 KB "out of memory", or in later versions "too large".
    if (is_head_too_long() || code == CURLE_OUT_OF_MEMORY) return endless_head;
    if (code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_WEIRD_SERVER_REPLY) return not_http;
    return curl_easy_strerror(code);
  }

  void disconnect() override {
    easy_.reset();
    if (connection_ && options_.keep && work.ending == Outcome::completed) pool_.keep(std::move(connection_));
    connection_.reset();
  }

  Http1Client& pool_;
  const HttpRequest request_ = client_.request_for(options_);
  std::unique_ptr<CurlConnection> connection_;  ///< Null unless it was kept, or is to be kept.
  std::unique_ptr<Easy> easy_ = std::make_unique<Easy>();
  int fd_ = -1;
  int attempts_ = 0;
  int socket_error_ = 0;
};

}  // namespace

std::unique_ptr<Exchange> Http1Client::begin_by_libcurl(const RequestOptions& options,
                                                        std::unique_ptr<CurlConnection> idle) {
  return std::make_unique<CurlExchange>(*this, options, transfers_, std::move(idle));
}

}  // namespace stopdrill

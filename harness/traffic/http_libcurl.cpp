// One HTTP/1.1 request through libcurl, guarded against the defaults that would hide a loss.
#include <unistd.h>

#include "traffic/http.hpp"

namespace stopdrill {
namespace {

class CurlExchange : public Http1Exchange {
 public:
  CurlExchange(HttpClient& client, const RequestOptions& ask)
      : Http1Exchange(client, ask), http_(client), transfers_(client.transfers()) {
    const HttpRequest request = client.request_for(ask);
    sent_body_ = request.body;
    easy_ = std::make_unique<Easy>();
    connect();
    describe(request);
    listen();
    transfers_.add(*easy_, [this](CURLcode code) { classify(code); });
  }

  ~CurlExchange() override { CurlExchange::disconnect(); }

  bool prove(Sockets* sockets) override {
    if (work.answered) return true;
    if (gate()) return gate()->prove(sockets);
    const bool sent =
        attempts_ > 0 && easy_->info(CURLINFO_REQUEST_SIZE) > 0 &&
        (!sent_body_ || easy_->info<curl_off_t>(CURLINFO_SIZE_UPLOAD_T) >= std::ssize(*sent_body_));
    return sent && sockets && sockets->has_read(fd_, client_.route.address);
  }

  bool pins(Sockets& sockets, std::uint64_t length) override {
    return gate() && gate()->written(sockets).value_or(length) < length;
  }

 private:
  Gate* gate() const { return kept_ ? kept_->gate.get() : nullptr; }

  void connect() {
    const bool gated = ask().holdable || (work.hold != HoldKind::none && work.hold != HoldKind::dependency);
    if (ask().reuse) kept_ = http_.take_kept();
    if (gated && !gate()) kept_.reset();
    work.reused = kept_ != nullptr;
    if (!kept_ && (gated || ask().keep)) kept_ = std::make_unique<KeptConnection>();
    const HoldKind hold = gated ? work.hold : HoldKind::none;
    const std::size_t body_length = sent_body_ ? sent_body_->size() : 0;
    if (gate())
      gate()->expect_another(hold, body_length);
    else if (gated)
      kept_->gate = std::make_unique<Gate>(client_, hold, body_length);
    if (kept_) easy_->set(CURLOPT_SHARE, kept_->share);
    if (work.reused) fd_ = kept_->fd;
    easy_->set(CURLOPT_FRESH_CONNECT, long{!work.reused || gate()});
    easy_->set(CURLOPT_FORBID_REUSE, long{!ask().keep});

    const Address& address = gate() ? gate()->entrance() : client_.route.address;
    if (address.host.starts_with('@'))
      easy_->set(CURLOPT_ABSTRACT_UNIX_SOCKET, address.host.substr(1));
    else if (address.is_unix())
      easy_->set(CURLOPT_UNIX_SOCKET_PATH, address.host);
    else
      easy_->connect_to(address.text());
  }

  void describe(const HttpRequest& request) {
    const bool tls = client_.route.tls && !gate();
    easy_->set(CURLOPT_URL, (tls ? "https://" : "http://") + client_.authority() + request.path);
    easy_->set(CURLOPT_PATH_AS_IS, 1L);
    easy_->set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    if (http_.is_crowd()) easy_->set(CURLOPT_BUFFERSIZE, 1024L);
    for (const auto& [name, value] : request.headers)
      easy_->add_header(std::string(name).append(": ").append(value));
    if (request.method == "HEAD") easy_->set(CURLOPT_NOBODY, 1L);
    if (request.method != "GET" || sent_body_) easy_->set(CURLOPT_CUSTOMREQUEST, request.method);
    if (sent_body_) {
      // A 100 Continue proves nothing, and libcurl would wait a second for it.
      if (!request.header("Expect")) easy_->add_header("Expect:");
      easy_->set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(sent_body_->size()));
      easy_->set(CURLOPT_POSTFIELDS, sent_body_->data());
    }
    if (!tls) return;
    const auto& [cacert, cert, key] = client_.certificates;
    easy_->set(CURLOPT_SSL_VERIFYPEER, long{!cacert.empty()});
    easy_->set(CURLOPT_SSL_VERIFYHOST, cacert.empty() ? 0L : 2L);
    // Left alone, libcurl loads the system's authorities for each connection, checked or not.
    easy_->set(CURLOPT_CAINFO, cacert.empty() ? nullptr : cacert.c_str());
    easy_->set(CURLOPT_CAPATH, nullptr);
    if (cert.empty()) return;
    easy_->set(CURLOPT_SSLCERT, cert);
    easy_->set(CURLOPT_SSLKEY, key);
  }

  void listen() {
    using Self = CurlExchange*;
    const curl_write_callback header = [](char* data, std::size_t, std::size_t size, void* self) {
      return Self(self)->on_header({data, size}) ? size : 0;
    };
    const curl_write_callback body = [](char* data, std::size_t, std::size_t size, void* self) {
      Self(self)->take_content({data, size});
      return size;
    };
    // libcurl retries in silence when a reused connection dies: on a new one, or on another that is open.
    const curl_prereq_callback sending = [](void* self, char*, char*, int, int) {
      return ++Self(self)->attempts_ > 1 ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
    };
    const curl_opensocket_callback open = [](void* self, curlsocktype, curl_sockaddr* address) {
      return Self(self)->open_socket(address->family);
    };
    easy_->set(CURLOPT_HEADERFUNCTION, header);
    easy_->set(CURLOPT_WRITEFUNCTION, body);
    easy_->set(CURLOPT_PREREQFUNCTION, sending);
    easy_->set(CURLOPT_OPENSOCKETFUNCTION, open);
    for (const CURLoption data :
         {CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_PREREQDATA, CURLOPT_OPENSOCKETDATA})
      easy_->set(data, this);
    if (!kept_) return;
    const curl_closesocket_callback close = [](void* kept, curl_socket_t fd) {
      if (static_cast<KeptConnection*>(kept)->fd == fd) static_cast<KeptConnection*>(kept)->fd = -1;
      return ::close(fd);
    };
    easy_->set(CURLOPT_CLOSESOCKETFUNCTION, close);
    easy_->set(CURLOPT_CLOSESOCKETDATA, kept_.get());
  }

  curl_socket_t open_socket(int family) {
    if (attempts_ > 0) {
      retried_ = true;
      return CURL_SOCKET_BAD;
    }
    work.reused = work.reused && gate();
    fd_ = ::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd_ < 0) shortage_ = errno;
    if (kept_) kept_->fd = fd_;
    if (http_.is_crowd()) tune(fd_, Tuning::crowd);
    return fd_;
  }

  bool on_header(std::string_view line) {
    line = line.substr(0, line.find_last_not_of("\r\n") + 1);
    work.status = static_cast<int>(easy_->info(CURLINFO_RESPONSE_CODE));
    if (is_final()) {
      begin_response();
      head_complete_ |= line.empty();
      if (const auto colon = line.find(':'); colon != line.npos)
        take_header(line.substr(0, colon), line.substr(colon + 1));
      established_ = head_complete_ && is_established();
    }
    return !established_ && (head_length_ += line.size() + 2) < longest_head;
  }

  void classify(CURLcode code) {
    const long os_error = easy_->info(CURLINFO_OS_ERRNO);
    // libcurl reports our own shortages with the code of a refusal.
    if (shortage_ || os_error == EADDRNOTAVAIL) {
      errno = shortage_ ? shortage_ : EADDRNOTAVAIL;
      fail_to("open another connection");
    }
    const bool reset =
        gate() ? gate()->ended(Connection::End::reset) : os_error == ECONNRESET || os_error == EPIPE;
    const bool refused = gate() ? gate()->ended(Connection::End::refused)
                                : code == CURLE_COULDNT_CONNECT && attempts_ == 0 && !reset;
    if (gate()) work.detail = gate()->failure();

    if (established_) return complete();
    if (refused) return refuse();
    // A response cut inside its head is a success to libcurl.
    if (code == CURLE_OK && head_complete_) return complete();
    if (code == CURLE_OK) return finish(work.answered ? Outcome::truncated : Outcome::empty_reply, code);
    if (retried_ || attempts_ > 1 || code == CURLE_COULDNT_CONNECT || (gate() && reset)) return lose(reset);
    if (code == CURLE_GOT_NOTHING) return lose(false);
    if (code != CURLE_SEND_ERROR && code != CURLE_RECV_ERROR && code != CURLE_PARTIAL_FILE)
      work.detail = explain(code);
    finish(work.answered ? Outcome::truncated : Outcome::reset, code);
  }

  const char* explain(CURLcode code) const {
    // libcurl calls a header line of over 100 KB "out of memory", or in later versions "too large".
    if (head_length_ >= longest_head || code == CURLE_OUT_OF_MEMORY) return endless_head;
    if (code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_WEIRD_SERVER_REPLY)
      return "an answer that is not HTTP";
    return curl_easy_strerror(code);
  }

  void send_rest() override {
    if (gate()) gate()->release();
  }

  void disconnect() override {
    if (!easy_) return;
    transfers_.remove(*easy_);
    easy_.reset();
    if (kept_ && ask().keep && work.ending == Outcome::completed) http_.keep(std::move(kept_));
    kept_.reset();
  }

  HttpClient& http_;
  Transfers& transfers_;
  std::shared_ptr<const std::string> sent_body_;
  std::unique_ptr<KeptConnection> kept_;
  std::unique_ptr<Easy> easy_;
  std::size_t head_length_ = 0;
  int fd_ = -1;
  int attempts_ = 0;
  int shortage_ = 0;
  bool retried_ = false;
  bool head_complete_ = false;
  bool established_ = false;
};

}  // namespace

std::unique_ptr<Exchange> begin_by_libcurl(HttpClient& client, const RequestOptions& ask) {
  return std::make_unique<CurlExchange>(client, ask);
}

}  // namespace stopdrill

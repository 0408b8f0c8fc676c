#include "os/curl.hpp"

#include <new>

#include "os/fd.hpp"

namespace stopdrill {
namespace {

/// The first use of libcurl must not race with another.
void initialize() { [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT); }

}  // namespace

bool libcurl_uses_openssl() {
  static const char* const library = (initialize(), curl_version_info(CURLVERSION_NOW)->ssl_version);
  return library && std::string_view(library).starts_with("OpenSSL/3.");
}

Easy::Easy() : handle_((initialize(), curl_easy_init())) {
  if (!handle_) throw std::bad_alloc();
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_PROXY, "");
}

Easy::~Easy() {
  if (multi_) curl_multi_remove_handle(multi_, handle_);
  curl_easy_cleanup(handle_);
  curl_slist_free_all(headers_);
  curl_slist_free_all(routes_);
}

void Easy::connect_to(const std::string& address) {
  routes_ = curl_slist_append(routes_, ("::" + address).c_str());
  set(CURLOPT_CONNECT_TO, routes_);
}

void Easy::add_header(const std::string& line) {
  headers_ = curl_slist_append(headers_, line.c_str());
  set(CURLOPT_HTTPHEADER, headers_);
}

void Easy::receive_body(std::function<void(std::string_view)> sink) {
  body_sink_ = std::move(sink);
  const curl_write_callback write = [](char* data, std::size_t, std::size_t size, void* self) {
    Easy& easy = *static_cast<Easy*>(self);
    return easy.guard_.run([&] { easy.body_sink_({data, size}); }) ? size : 0;
  };
  set(CURLOPT_WRITEFUNCTION, write);
  set(CURLOPT_WRITEDATA, this);
}

CURLcode Easy::perform() {
  const CURLcode code = curl_easy_perform(handle_);
  guard_.rethrow();
  return code;
}

Transfers::Transfers(Loop& loop)
    : loop_(loop),
      multi_((initialize(), curl_multi_init())),
      timer_(loop, [this] { act(CURL_SOCKET_TIMEOUT, 0); }) {
  if (!multi_) fail_to("start libcurl");
  const curl_socket_callback on_socket = [](CURL*, curl_socket_t fd, int what, void* self, void*) {
    auto& transfers = *static_cast<Transfers*>(self);
    transfers.guard_.run([&] { transfers.watch(fd, what); });
    return 0;
  };
  const curl_multi_timer_callback on_timer = [](CURLM*, long milliseconds, void* self) {
    auto& transfers = *static_cast<Transfers*>(self);
    const std::chrono::milliseconds wait(milliseconds);
    transfers.guard_.run([&] { wait < 0s ? transfers.timer_.clear() : transfers.timer_.set(wait); });
    return 0;
  };
  curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, on_socket);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, on_timer);
  curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
}

void Transfers::add(Easy& easy, std::function<void(CURLcode)> done) {
  easy.multi_ = multi_;
  easy.on_done_ = std::move(done);
  easy.set(CURLOPT_PRIVATE, &easy);
  curl_multi_add_handle(multi_, easy.get());
}

void Transfers::watch(int fd, int what) {
  if (what == CURL_POLL_REMOVE) {
    watches_.erase(fd);
    return;
  }
  const int events =
      (what & CURL_POLL_IN ? Watch::readable : 0) | (what & CURL_POLL_OUT ? Watch::writable : 0);
  const auto ready = [this, fd](Watch::Events event) {
    act(fd, event == Watch::readable ? CURL_CSELECT_IN : CURL_CSELECT_OUT);
  };
  watches_.try_emplace(fd, loop_, fd, Watch::none, ready).first->second.want(events);
}

void Transfers::act(int fd, int events) {
  int count = 0;
  curl_multi_socket_action(multi_, fd, events, &count);
  guard_.rethrow();
  while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
    const CURLcode code = message->data.result;
    Easy* easy = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &easy);
    curl_multi_remove_handle(std::exchange(easy->multi_, nullptr), easy->get());
    easy->guard_.rethrow();
    std::exchange(easy->on_done_, nullptr)(code);
  }
}

}  // namespace stopdrill

#pragma once

#include <curl/curl.h>

#include <functional>
#include <string>
#include <unordered_map>

#include "os/callback_guard.hpp"
#include "os/loop.hpp"

namespace stopdrill {

/// Whether libcurl's TLS library is the OpenSSL 3 that we link too, so that we can configure it.
bool libcurl_uses_openssl();

/// An easy handle and its header list. It ignores proxy variables, which would divert even 127.0.0.1.
/// An exception from a callback ends the transfer, and comes out of `perform` or of the loop that drives it.
class Easy {
 public:
  Easy();
  Easy(const Easy&) = delete;
  ~Easy();

  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(handle_, option, value);
  }
  void set(CURLoption option, const std::string& text) { set(option, text.c_str()); }
  void add_header(const std::string& line);
  /// Connects to `HOST:PORT`, whatever the URL names.
  void connect_to(const std::string& address);
  void receive_body(std::function<void(std::string_view)> sink);
  /// For the body of any other callback. Returns false if `work` threw; the callback must then fail.
  template <class Work>
  bool guard(Work&& work) noexcept {
    return guard_.run(work);
  }
  /// Runs the transfer to its end, without a loop.
  CURLcode perform();

  template <class Value = long>
  Value info(CURLINFO what) const {
    Value value{};
    curl_easy_getinfo(handle_, what, &value);
    return value;
  }
  CURL* get() const { return handle_; }

 private:
  friend class Transfers;

  CURL* handle_;
  CallbackGuard guard_;
  std::function<void(std::string_view)> body_sink_;
  CURLM* multi_ = nullptr;  ///< Set while `Transfers` runs it.
  std::function<void(CURLcode)> on_done_;
  curl_slist* headers_ = nullptr;
  curl_slist* routes_ = nullptr;
};

/// A multi handle driven by a Loop. It must outlive each `Easy` that it is given.
class Transfers {
 public:
  explicit Transfers(Loop& loop);
  Transfers(const Transfers&) = delete;
  ~Transfers() { curl_multi_cleanup(multi_); }

  /// Starts a transfer, which destroying `easy` cancels. `done` may destroy it too.
  void add(Easy& easy, std::function<void(CURLcode)> done);

 private:
  void watch(int fd, int what);
  void act(int fd, int events);

  Loop& loop_;
  CallbackGuard guard_;
  CURLM* multi_;
  Timer timer_;
  std::unordered_map<int, Watch> watches_;
};

}  // namespace stopdrill

#pragma once

#include <curl/curl.h>

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>

#include "os/loop.hpp"

namespace stopdrill {

/// An easy handle and its header list. It ignores proxy variables, which would divert even 127.0.0.1.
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

  template <class Value = long>
  Value info(CURLINFO what) const {
    Value value{};
    curl_easy_getinfo(handle_, what, &value);
    return value;
  }
  CURL* get() const { return handle_; }

 private:
  CURL* handle_;
  curl_slist* headers_ = nullptr;
  curl_slist* routes_ = nullptr;
};

/// A multi handle driven by a Loop. Remove each transfer before its Easy goes.
class Transfers {
 public:
  explicit Transfers(Loop& loop);
  Transfers(const Transfers&) = delete;
  ~Transfers();

  /// The transfer has been removed when `done` is called.
  void add(Easy& easy, std::function<void(CURLcode)> done);
  void remove(Easy& easy);
  std::size_t size() const { return running_.size(); }

 private:
  void watch(int fd, int what);
  void act(int fd, int events);

  Loop& loop_;
  CURLM* multi_;
  Timer timer_;
  std::unordered_map<int, Watch> watches_;
  std::unordered_map<CURL*, std::function<void(CURLcode)>> running_;
};

}  // namespace stopdrill

#pragma once

#include "target/instance.hpp"

namespace stopdrill {

/// Stands in front of an instance, and carries the user's requests to it. Destroying it ends it.
class Proxy {
 public:
  struct Setup {
    Loop& loop;
    const Guardian& guardian;
    Scenario scenario;  ///< With the paths of its certificates resolved.
    Address upstream;
    bool pools = true;  ///< Otherwise each request gets a new connection to the instance.
  };

  /// Throws if it is not installed.
  static void check_installed();
  /// Starts it, without waiting for it.
  static std::unique_ptr<Proxy> start(Setup setup);
  virtual ~Proxy() = default;

  /// Waits until it is ready, and gives the address to send to.
  virtual Address await_ready() = 0;
  /// Whether it has passed on all that it was sent.
  virtual bool is_idle() = 0;
  /// Adds its own reason to work that has ended, given the value of the response's `proxy_header`.
  virtual void explain(Work& work, const std::string& header) = 0;

  /// Begins to send to another instance. Calls back once no new request can reach the old one.
  virtual void switch_to(const Address& upstream, std::function<void()> switched) = 0;
  virtual void await_switch() = 0;
  /// Ends it, and with it the idle connections in its pool.
  virtual void close() = 0;
};

}  // namespace stopdrill

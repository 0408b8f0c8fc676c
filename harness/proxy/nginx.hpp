#pragma once

#include <unordered_map>

#include "os/port.hpp"
#include "target/child.hpp"

namespace stopdrill {

/// A private nginx in front of one upstream.
class Nginx {
 public:
  /// Starts it, without waiting.
  Nginx(Loop& loop, const Guardian& guardian, Scenario scenario, const Address& upstream, bool pools);

  /// Throws if nginx is not installed.
  static std::string program();

  void await_ready();
  Address address() const { return {.port = port_.number()}; }

  /// Reloads with another upstream, in nginx's own time. Calls back once no new request can reach the old
  /// one.
  void switch_to(const Address& upstream, std::function<void()> switched);
  void await_switch();
  /// Returns once it has gone.
  void kill();
  /// Whether it has nothing left to do just now.
  bool is_idle() { return child_->is_idle(); }

  /// Adds nginx's own account to finished work, given the value of its `proxy_header`.
  void explain(Work& work, const std::string& header);

 private:
  void configure(const Address& upstream);
  void read(std::string_view line);
  void await(const std::string& what, const std::function<bool()>& done);

  Loop& loop_;
  const Scenario scenario_;
  const bool pools_;
  TempFolder folder_;
  Port port_;
  std::unordered_map<long, std::string> reasons_;  ///< By nginx's connection number.
  std::function<void()> on_switched_;
  bool switched_ = false;
  std::unique_ptr<Child> child_;
};

}  // namespace stopdrill

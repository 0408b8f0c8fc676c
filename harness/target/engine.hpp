#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "os/curl.hpp"

namespace stopdrill {

/// A Docker engine, through its HTTP API.
class Engine {
 public:
  /// The one that the docker command would use. Throws, saying what to do, if it does not answer.
  static const Engine& current();

  struct Reply {
    long status = 0;
    std::string body;
    /// The engine's own words for a failure.
    std::string message() const;
    /// Its JSON object. A failure throws "cannot WHAT: ...".
    nlohmann::json require(const std::string& what) const;
  };

  /// After an interrupt: every call that is unanswered at that time fails, on any thread.
  static void give_up_at(Instant deadline);

  /// Blocks. Throws only if the engine cannot be reached, or does not answer in time.
  Reply call(const char* method, const std::string& path, const std::string& body = "") const;
  using Sink = std::function<void(std::string_view)>;
  /// Sets a call up without making it. `sink` gets the response body.
  void prepare(Easy& easy, const char* method, const std::string& path, const std::string& body,
               Sink sink) const;

  /// Whether it shares our kernel, processes and routes, so that a container can be watched directly.
  bool is_local() const { return local_; }
  /// Where its published ports are.
  const std::string& host() const { return host_; }

  enum class Removal { done, no_such_container, failed };
  /// Removes a container of ours. Throws as `call` does.
  Removal remove(const std::string& name) const;

 private:
  Engine();

  std::string endpoint_;
  std::string certificates_;  ///< The folder of ca.pem, cert.pem and key.pem, for TLS.
  std::string host_ = "127.0.0.1";
  std::string version_;
  bool local_ = false;
};

}  // namespace stopdrill

#pragma once

#include "os/process_handle.hpp"
#include "target/container_address.hpp"
#include "target/engine.hpp"
#include "target/frames.hpp"
#include "target/instance.hpp"

namespace stopdrill {

/// A container of our own making. On a local engine it is reached at its own address and watched in its
/// own namespace, because Docker's port proxy accepts too early and turns resets into clean closes.
/// Its processes and sockets are out of sight unless they are proved to be its own, on our kernel.
class Container : public Instance {
 public:
  Container(Loop& loop, const Guardian& guardian, const Program& program, Log::Reader reader);
  ~Container() override;

  void signal(Signal signal, Reach reach) override;
  std::vector<int> pids() override;
  Sockets* sockets() override { return sockets_.get(); }
  Sockets* sockets_at(const Address& server) override;
  std::vector<Socket> listeners() override;
  Address reach(const Address& listener) override;
  bool accepts(const Address& listener) override;
  bool shares_network() const override { return host_network_; }
  std::string run_hook(const std::vector<std::string>& command, Environment& environment, Instant deadline) override;

 private:
  /// An engine call whose answer comes over time.
  class Stream {
   public:
    Stream(Transfers& transfers, const std::string& path, const std::string& body, Engine::Sink sink, std::function<void()> ended = [] {});
    bool begun() const { return ended_ || easy_.info(CURLINFO_RESPONSE_CODE) != 0; }
    bool ended() const { return ended_; }

   private:
    Engine::Sink sink_;
    Easy easy_;
    bool ended_ = false;
  };

  /// Owns the container's existence, so that a constructor that throws removes it too.
  struct Claim {
    explicit Claim(const Guardian& guardian);
    ~Claim();
    std::string name;
    Guardian::Entry entry;
  };

  std::string path(const std::string& verb) const { return "/containers/" + claim_.name + "/" + verb; }
  void create(const Guardian& guardian, const Program& program);
  nlohmann::json inspect() const;
  void locate();
  void watch(int pid);
  bool holds(int pid) const;
  bool signal_directly(Signal signal, Reach reach);
  void signal_through_engine(Signal signal, Reach reach);
  void note_ending();
  /// Runs a command inside it, and says how that failed, if it did.
  std::string execute(const std::vector<std::string>& command, Instant deadline);

  Loop& loop_;
  const Engine& engine_;
  Claim claim_;
  bool host_network_;
  std::string id_;
  bool was_running_ = false;  ///< Just after its start.
  int pid_ = 0;               ///< 0 if it is out of sight.
  Address address_;
  std::optional<ContainerAddress> known_address_;
  std::unique_ptr<Sockets> sockets_;
  std::unique_ptr<Sockets> our_sockets_;
  ProcessHandle process_;
  std::optional<Watch> process_watch_;
  std::optional<Instant> died_;
  Frames frames_;
  std::string status_;
  Transfers transfers_;
  std::unique_ptr<Stream> output_;
  std::unique_ptr<Stream> wait_;
};

}  // namespace stopdrill

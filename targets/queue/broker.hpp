#pragma once

#include <string>
#include <vector>

#include "options.hpp"
#include "os/fd.hpp"
#include "parts/stomp.hpp"

namespace stopdrill::target {

struct Message {
  std::string body;
  std::string ack;  ///< What acknowledges it.
};

/// A STOMP 1.2 session on one queue. Any call throws if the broker is lost or sends an ERROR.
class Broker {
 public:
  explicit Broker(const Options& options);

  void enqueue(const std::string& body);

  /// Each message must be acknowledged by itself. The broker sends `prefetch` of them ahead.
  void subscribe(int prefetch);
  void unsubscribe();
  void acknowledge(const Message& message);

  /// Waits for the receipt: without it, a close may overtake the last acknowledgements.
  /// The broker takes back what was not acknowledged.
  void disconnect();

  /// Reads once; it does not block if `descriptor` is readable.
  std::vector<Message> receive();
  int descriptor() const { return socket_.get(); }

 private:
  void send(const Frame& frame);
  std::vector<Frame> receive_frames();
  /// Drops the frames that come first.
  void await(std::string_view command);

  std::string name_;
  std::string destination_;
  Fd socket_;
  FrameReader reader_;
};

}  // namespace stopdrill::target

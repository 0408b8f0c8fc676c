#include "queue/broker.hpp"

#include "system/socket.hpp"

namespace stopdrill::target {
namespace {

constexpr const char* subscription = "0";

}  // namespace

Broker::Broker(const Options& options)
    : name_("the broker at " + options.broker),
      destination_("/queue/" + options.queue),
      socket_(connect_to(options.broker)) {
  send({"CONNECT", {{"accept-version", "1.2"}, {"host", "/"}}});
  await("CONNECTED");
}

void Broker::enqueue(const std::string& body) {
  send({"SEND", {{"destination", destination_}, {"persistent", "true"}}, body});
}

void Broker::subscribe(int prefetch) {
  send({"SUBSCRIBE",
        {{"id", subscription},
         {"destination", destination_},
         {"ack", "client-individual"},
         {"activemq.prefetchSize", std::to_string(prefetch)}}});
}

void Broker::unsubscribe() { send({"UNSUBSCRIBE", {{"id", subscription}}}); }

void Broker::acknowledge(const Message& message) { send({"ACK", {{"id", message.ack}}}); }

void Broker::disconnect() {
  send({"DISCONNECT", {{"receipt", "bye"}}});
  await("RECEIPT");
}

std::vector<Message> Broker::receive() {
  std::vector<Message> messages;
  for (const Frame& frame : receive_frames()) {
    if (frame.command != "MESSAGE") continue;
    const auto ack = frame.header("ack");
    if (!ack) throw BadFrame("a MESSAGE has no ack header");
    messages.push_back({frame.body, *ack});
  }
  return messages;
}

void Broker::send(const Frame& frame) { send_all(socket_, encode(frame), name_); }

std::vector<Frame> Broker::receive_frames() {
  std::vector<Frame> frames;
  reader_.feed(receive_some(socket_, name_), frames);
  for (const Frame& frame : frames)
    if (frame.command == "ERROR")
      throw std::runtime_error(name_ + " says: " + frame.header("message").value_or("ERROR"));
  return frames;
}

void Broker::await(std::string_view command) {
  while (true)
    for (const Frame& frame : receive_frames())
      if (frame.command == command) return;
}

}  // namespace stopdrill::target

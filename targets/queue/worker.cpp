#include "queue/worker.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

#include "parts/number.hpp"
#include "system/log.hpp"
#include "system/signals.hpp"

namespace stopdrill::target {

Worker::Worker(Broker& broker, Options options, Acknowledge acknowledge)
    : broker_(broker), options_(std::move(options)), acknowledge_(acknowledge) {
  broker_.subscribe(options_.slots);
  log("waiting for jobs in the queue {}", options_.queue);
}

void Worker::work() {
  while (!take_signal()) {
    for (; !waiting_.empty() && std::cmp_less(running_.size(), options_.slots); waiting_.pop_front())
      start(waiting_.front());
    advance();
  }
}

void Worker::finish_jobs() {
  while (!running_.empty()) {
    take_signal();  // A repeat changes nothing.
    advance();
  }
}

void Worker::start(const Message& message) {
  if (!is_job_id(message.body)) {
    log("discarding a message whose body is not an id");
    broker_.acknowledge(message);
    return;
  }
  if (acknowledge_ == Acknowledge::on_receipt) broker_.acknowledge(message);
  log("job {} started", message.body);
  leave_file(message.body + ".uploaded");
  running_.push_back({message, Clock::now() + options_.job_time});
}

void Worker::advance() {
  using std::chrono::milliseconds;
  const auto left =
      running_.empty() ? 1h : std::chrono::ceil<milliseconds>(running_.front().end - Clock::now());
  std::array events{pollfd{broker_.descriptor(), POLLIN}, pollfd{signal_descriptor(), POLLIN}};
  poll(events.data(), events.size(), static_cast<int>(std::clamp<milliseconds>(left, 0s, 1h).count()));

  if (events[0].revents != 0)
    for (Message& message : broker_.receive()) waiting_.push_back(std::move(message));

  for (; !running_.empty() && running_.front().end <= Clock::now(); running_.pop_front()) {
    const Message& message = running_.front().message;
    leave_file(message.body + ".recorded");
    log("job {} done", message.body);
    if (acknowledge_ == Acknowledge::when_done) broker_.acknowledge(message);
  }
}

void Worker::leave_file(const std::string& name) const {
  if (options_.dir.empty()) return;
  const std::string path = options_.dir + '/' + name;
  if (!std::ofstream(path)) fail_to("write " + path);
}

}  // namespace stopdrill::target

#include "traffic/gate.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "os/folder.hpp"
#include "os/port.hpp"

namespace stopdrill {
namespace {

constexpr std::size_t most_buffered = 1 << 18;
constexpr std::size_t tail_length = 127;

}  // namespace

Gate::Gate(Client& client, HoldKind hold, std::size_t body_length)
    : client_(client),
      hold_(hold),
      body_length_(body_length),
      entrance_(Address::unix_path("@stopdrill-gate-" + random_name())),
      far_(client.loop, dial(client.route.address, hold == HoldKind::reader ? Tuning::narrow : Tuning::usual),
           {.data = [this](std::string_view bytes) { from_target(bytes); },
            .end =
                [this](Connection::End how) {
                  ending_ = how;
                  if (near_) near_->send_end();
                },
            .flushed = [this] { forward(); }}) {
  if (client.route.tls) far_.secure(client, "http/1.1");
  open_door();
}

void Gate::open_door() {
  door_ = listen_on(entrance_);
  door_watch_.emplace(client_.loop, door_.get(), Watch::readable, [this](auto) { accept(); });
}

void Gate::expect_another(HoldKind hold, std::size_t body_length) {
  hold_ = hold;
  body_length_ = body_length;
  near_.reset();
  early_.clear();
  passed_ = 0;
  cut_.reset();
  open_door();
}

void Gate::accept() {
  Fd socket =
      checked(::accept4(door_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC), "accept a connection");
  // An abstract socket has no permissions, so any local process could connect.
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.pid != ::getpid())
    return;
  door_watch_.reset();
  door_ = Fd();
  near_ = std::make_unique<Connection>(
      client_.loop, std::move(socket),
      Connection::Handlers{.data = [this](std::string_view bytes) { from_library(bytes); },
                           .end = [](Connection::End) {},
                           .flushed = [this] { from_target(""); }});
  near_->send(early_);
  if (ending_) near_->send_end();
}

void Gate::from_library(std::string_view bytes) {
  request_ += bytes;
  if (hold_ == HoldKind::head || hold_ == HoldKind::body) {
    if (const auto blank = request_.find("\r\n\r\n"); !cut_ && blank != std::string::npos)
      cut_ = hold_ == HoldKind::head ? blank + 2 : blank + 4 + body_length_ / 2;
    if (!cut_) return;
  }
  forward();
}

void Gate::forward() {
  const bool withholding = hold_ == HoldKind::head || hold_ == HoldKind::body;
  const std::size_t length =
      withholding ? std::min(request_.size(), cut_.value_or(0) - passed_) : request_.size();
  far_.send(std::string_view(request_).substr(0, length));
  request_.erase(0, length);
  passed_ += length;
  if (near_) near_->pause(request_.size() + far_.unsent() > most_buffered && !ending_);
}

void Gate::from_target(std::string_view bytes) {
  received_ += bytes.size();
  tail_ += bytes.substr(bytes.size() - std::min(bytes.size(), tail_length));
  tail_.erase(0, tail_.size() - std::min(tail_.size(), tail_length));
  if (near_)
    near_->send(bytes);
  else
    early_ += bytes;
  far_.pause((hold_ == HoldKind::reader && received_ > 0) ||
             (near_ ? near_->unsent() : early_.size()) > most_buffered);
}

void Gate::release() {
  if (hold_ == HoldKind::reader) widen(far_.fd());
  hold_ = HoldKind::none;
  forward();
  from_target("");
}

bool Gate::prove(Sockets* sockets) {
  if (passed_ == 0 || passed_ < cut_.value_or(0) || !far_.flushed()) return false;
  return sockets && sockets->has_read(far_.fd(), client_.route.address);
}

std::optional<std::uint64_t> Gate::written(Sockets& sockets) {
  int waiting = 0;
  if (::ioctl(far_.fd(), FIONREAD, &waiting) != 0) return std::nullopt;
  const std::uint64_t here = received_ + static_cast<std::uint64_t>(waiting);
  if (client_.route.address.is_unix()) return here;
  const auto there = sockets.connection(client_.route.address, Address::near_end(far_.fd()));
  return there ? std::optional(here + there->unsent) : std::nullopt;
}

}  // namespace stopdrill

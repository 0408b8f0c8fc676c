#include "traffic/connection.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <array>

#include "traffic/tls.hpp"

namespace stopdrill {

Connection::Connection(Loop& loop, Fd socket, Handlers handlers)
    : handlers_(std::move(handlers)), socket_(std::move(socket)) {
  tune(fd(), Tuning::usual);
  watch_.emplace(loop, fd(), Watch::readable, [this](Watch::Events event) { on_ready(event); });
}

Connection::Connection(Loop& loop, PendingSocket pending, Handlers handlers)
    : handlers_(std::move(handlers)),
      socket_(std::move(pending.socket)),
      state_(State::connecting),
      refused_(pending.refused) {
  watch_.emplace(loop, fd(), Watch::writable, [this](Watch::Events event) { on_ready(event); });
}

Connection::Connection(Loop& loop, Connection&& open, Handlers handlers)
    : handlers_(std::move(handlers)),
      socket_(std::move(open.socket_)),
      tls_(std::exchange(open.tls_, nullptr)) {
  open.close();
  watch_.emplace(loop, fd(), Watch::readable, [this](Watch::Events event) { on_ready(event); });
}

void Connection::start_tls(SSL* session) { SSL_set_fd(tls_ = session, fd()); }

void Connection::close() {
  // A server may wait for close_notify before it lets the connection go.
  if (tls_ && state_ == State::open && !broken_) SSL_shutdown(tls_);
  SSL_free(std::exchange(tls_, nullptr));
  state_ = State::closed;
  watch_.reset();
  socket_ = Fd();
}

void Connection::send(std::shared_ptr<const std::string> bytes) {
  if (closed() || broken_ || bytes->empty()) return;
  unsent_ += bytes->size();
  queue_.push_back(std::move(bytes));
  write();
}

void Connection::update_watch() {
  if (state_ == State::open && watch_)
    watch_->want((paused_ || ending_ ? 0 : Watch::readable) | (flushed() ? 0 : Watch::writable));
}

void Connection::on_ready(Watch::Events event) {
  if (state_ == State::connecting) {
    int error = 0;
    socklen_t size = sizeof error;
    ::getsockopt(fd(), SOL_SOCKET, SO_ERROR, &error, &size);
    if (refused_ || error)
      return end(error == ECONNRESET || error == EPIPE ? ConnectionEnd::reset : ConnectionEnd::refused);
    state_ = tls_ ? State::handshaking : State::open;
  }
  if (state_ == State::handshaking) {
    handshake();
    event = Watch::writable;
  }
  if (state_ != State::open) return;
  if (event == Watch::readable) return read();
  write();
  if (flushed() && handlers_.flushed) handlers_.flushed();
}

void Connection::handshake() {
  ERR_clear_error();
  const int error = SSL_get_error(tls_, SSL_connect(tls_));
  if (error == SSL_ERROR_NONE) {
    state_ = State::open;
  } else if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) {
    failure_ = tls_failure(tls_);
    end(ConnectionEnd::reset);
  } else if (watch_) {
    watch_->want(error == SSL_ERROR_WANT_READ ? Watch::readable : Watch::writable);
  }
}

void Connection::read() {
  // Larger than a TLS record, so OpenSSL keeps nothing back that the socket would not announce.
  std::array<char, 65536> buffer;
  ERR_clear_error();
  errno = 0;
  const long size =
      tls_ ? SSL_read(tls_, buffer.data(), buffer.size()) : ::recv(fd(), buffer.data(), buffer.size(), 0);
  if (size > 0 && handlers_.data) handlers_.data({buffer.data(), static_cast<std::size_t>(size)});
  if (size > 0) return;
  const int error = tls_ ? SSL_get_error(tls_, static_cast<int>(size)) : 0;
  if (errno == EAGAIN || error == SSL_ERROR_WANT_READ) return;
  if (error == SSL_ERROR_SSL) failure_ = tls_failure(tls_);
  end(errno || broken_ || error == SSL_ERROR_SSL ? ConnectionEnd::reset : ConnectionEnd::closed);
}

void Connection::write() {
  if (state_ != State::open) return;
  while (!flushed()) {
    const std::string_view next = std::string_view(*queue_.front()).substr(sent_of_first_);
    const std::size_t length = std::min({next.size(), unsent_ - withheld_, std::size_t{1} << 20});
    errno = 0;
    const long size = tls_ ? SSL_write(tls_, next.data(), static_cast<int>(length))
                           : ::send(fd(), next.data(), length, MSG_NOSIGNAL);
    if (size <= 0 && errno == EAGAIN) return update_watch();
    // What the peer sent before it closed can still be read, so the end is left for `read` to find.
    broken_ = size <= 0;
    unsent_ -= broken_ ? unsent_ : static_cast<std::size_t>(size);
    sent_of_first_ = size == std::ssize(next) ? 0 : sent_of_first_ + static_cast<std::size_t>(size);
    if (size == std::ssize(next)) queue_.pop_front();
  }
  if (sends_end_) ::shutdown(fd(), SHUT_WR);
  update_watch();
}

void Connection::end(ConnectionEnd how) {
  ending_ = how;
  broken_ |= how != ConnectionEnd::closed;
  if (how != ConnectionEnd::closed || !handlers_.end) close();
  update_watch();
  if (handlers_.end) handlers_.end(how);
}

}  // namespace stopdrill

#include "traffic/connection.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>

#include "traffic/tls.hpp"

namespace stopdrill {

Connection::Connection(Loop& loop, Fd socket, Handlers handlers)
    : handlers_(std::move(handlers)), socket_(std::move(socket)) {
  tune(fd(), Tuning::usual);
  watch_.emplace(loop, fd(), Watch::readable, [this](Watch::Events event) { on_ready(event); });
}

Connection::Connection(Loop& loop, Dialled dialled, Handlers handlers)
    : handlers_(std::move(handlers)),
      socket_(std::move(dialled.socket)),
      state_(State::connecting),
      refused_(dialled.refused) {
  watch_.emplace(loop, fd(), Watch::writable, [this](Watch::Events event) { on_ready(event); });
}

Connection::~Connection() { close(); }

void Connection::secure(Client& client, std::string_view protocol) {
  tls_ = new_tls_session(client, fd(), protocol);
}

void Connection::close() {
  // A server may wait for close_notify before it lets the connection go.
  if (tls_ && state_ == State::open && !broken_) SSL_shutdown(tls_);
  SSL_free(std::exchange(tls_, nullptr));
  state_ = State::closed;
  watch_.reset();
  socket_ = Fd();
}

void Connection::send(std::string_view bytes) {
  if (closed() || broken_) return;
  out_.erase(0, std::exchange(out_sent_, 0)).append(bytes);
  if (state_ == State::open) write();
  update();
}

void Connection::send_end() {
  ending_ = true;
  send("");
}

void Connection::pause(bool paused) {
  paused_ = paused;
  update();
}

void Connection::update() {
  if (state_ == State::open && watch_)
    watch_->want((paused_ || ended_ ? 0 : Watch::readable) | (unsent() ? Watch::writable : 0));
}

void Connection::on_ready(Watch::Events event) {
  if (state_ == State::connecting) {
    int error = 0;
    socklen_t size = sizeof error;
    ::getsockopt(fd(), SOL_SOCKET, SO_ERROR, &error, &size);
    if (refused_ || error) return end(error == ECONNRESET || error == EPIPE ? End::reset : End::refused);
    state_ = tls_ ? State::shaking : State::open;
  }
  if (state_ == State::shaking) {
    shake();
    event = Watch::writable;
  }
  if (state_ != State::open) return;
  if (event == Watch::readable) {
    read();
  } else {
    write();
    if (flushed() && handlers_.flushed) handlers_.flushed();
  }
  update();
}

void Connection::shake() {
  ERR_clear_error();
  const int error = SSL_get_error(tls_, SSL_connect(tls_));
  if (error == SSL_ERROR_NONE) {
    state_ = State::open;
  } else if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) {
    failure_ = tls_failure(tls_);
    end(End::reset);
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
  if (size > 0) return handlers_.data({buffer.data(), static_cast<std::size_t>(size)});
  const int error = tls_ ? SSL_get_error(tls_, static_cast<int>(size)) : 0;
  if (errno == EAGAIN || error == SSL_ERROR_WANT_READ) return;
  if (error == SSL_ERROR_SSL) failure_ = tls_failure(tls_);
  end(errno || broken_ || error == SSL_ERROR_SSL ? End::reset : End::closed);
}

void Connection::write() {
  while (unsent()) {
    const char* next = out_.data() + out_sent_;
    const int length = static_cast<int>(std::min<std::size_t>(unsent(), 1 << 20));
    errno = 0;
    const long size =
        tls_ ? SSL_write(tls_, next, length) : ::send(fd(), next, std::size_t(length), MSG_NOSIGNAL);
    if (size <= 0 && errno == EAGAIN) return;
    // What the peer sent before it went can still be read, so the end is left for `read` to find.
    broken_ = size <= 0;
    out_sent_ += broken_ ? unsent() : static_cast<std::size_t>(size);
  }
  if (ending_) ::shutdown(fd(), SHUT_WR);
}

void Connection::end(End how) {
  ended_ = true;
  if (how != End::closed) {
    broken_ = true;
    close();
  }
  handlers_.end(how);
}

}  // namespace stopdrill

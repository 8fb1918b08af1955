#include "reading.hpp"
#include "tcp_socket.hpp"
#include "writing.hpp"

namespace weir {
namespace {

using detail::tcp_socket;

error given_up(const tcp_socket& socket) {
  return {errc::connection_lost, "this side reset the connection to " + to_string(socket.peer())};
}

class socket_reader {
public:
  explicit socket_reader(std::shared_ptr<tcp_socket> socket) : socket_{std::move(socket)} {
    socket_->claim(detail::direction::in);
  }

  task<std::optional<std::string>> read() { return socket_->read(); }

private:
  std::shared_ptr<tcp_socket> socket_;
};

class socket_writer final : public detail::byte_writer {
public:
  explicit socket_writer(std::shared_ptr<tcp_socket> socket) : socket_{std::move(socket)} {
    socket_->claim(detail::direction::out);
  }

  ~socket_writer() override {
    if (!finished_) {
      socket_->fail(given_up(*socket_));
    }
  }

  task<> write(std::string bytes) override { return socket_->write(std::move(bytes)); }

  task<> finish() override {
    socket_->close_outgoing();
    finished_ = true;
    co_return;
  }

  void abandon(const error& cause) override { socket_->fail(cause); }

private:
  std::shared_ptr<tcp_socket> socket_;
  bool finished_ = false;
};

} // namespace

source<std::string> tcp_connection::incoming() const {
  return detail::read_with<socket_reader>(socket_);
}

sink<std::string, std::uint64_t> tcp_connection::outgoing() const {
  return detail::write_with([socket = socket_] { return std::make_unique<socket_writer>(socket); });
}

void tcp_connection::reset() const {
  socket_->fail(given_up(*socket_));
}

const tcp_address& tcp_connection::peer() const noexcept {
  return socket_->peer();
}

} // namespace weir

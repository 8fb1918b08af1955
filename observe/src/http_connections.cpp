#include "http_connections.hpp"

#include "weir/actors/error.hpp"

#include <asio/ip/tcp.hpp>
#include <asio/post.hpp>
#include <asio/read_until.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

namespace weir::detail {
namespace {

constexpr std::size_t answering_threads = 4;
constexpr std::size_t max_head_bytes = std::size_t{64} * 1024;

/// One more closes the oldest, so that those who dawdle cannot keep a health check out.
constexpr std::size_t max_open = 64;

/// For the whole of a request and its answer.
constexpr std::chrono::seconds connection_lifetime{30};

} // namespace

struct http_connections::connection {
  explicit connection(asio::thread_pool& io) : socket{io}, deadline{io, connection_lifetime} {}

  static void close(const std::weak_ptr<connection>& which) {
    if (const auto client = which.lock()) {
      client->closed = true;
      client->socket = asio::ip::tcp::socket{client->socket.get_executor()};
    }
  }

  asio::ip::tcp::socket socket;
  asio::steady_timer deadline;
  std::string bytes;
  std::atomic<bool> closed = false; // Spares the making of an answer that cannot be sent.
};

http_connections::http_connections(responder respond)
    : respond_{std::move(respond)}, answering_{answering_threads} {
  // Asio opens its own descriptors with the first socket, which must not be left to a client's.
  if (const auto failure = guarded([this] { const connection first{io_}; })) {
    throw error{errc::io, std::string{"cannot serve HTTP: "} + failure->what()};
  }
}

http_connections::~http_connections() {
  for (asio::thread_pool* each : {&io_, &answering_}) {
    each->stop();
    each->join();
  }
}

void http_connections::add(descriptor socket) {
  asio::post(io_, [this, socket = std::move(socket)]() mutable {
    const auto client = std::make_shared<connection>(io_);
    if (!guarded([&] { client->socket.assign(asio::ip::tcp::v4(), socket.get()); })) {
      socket.release();
      read(client);
    }
  });
}

void http_connections::read(const std::shared_ptr<connection>& client) {
  std::erase_if(open_, [](const auto& each) { return each.expired(); });
  if (open_.size() == max_open) {
    connection::close(open_.front());
    open_.pop_front();
  }
  client->deadline.async_wait(
      [which = open_.emplace_back(client)](asio::error_code) { connection::close(which); });
  asio::async_read_until(client->socket, asio::dynamic_buffer(client->bytes, max_head_bytes),
                         "\r\n\r\n", [this, client](asio::error_code failure, std::size_t) {
                           if (!failure) {
                             answer(client);
                           }
                         });
}

void http_connections::answer(const std::shared_ptr<connection>& client) {
  asio::post(answering_, [this, client = client]() mutable {
    client->bytes = client->closed ? "" : respond_(client->bytes);
    asio::post(io_, [client = std::move(client)] {
      asio::async_write(client->socket, asio::buffer(client->bytes),
                        [client](asio::error_code, std::size_t) {});
    });
  });
}

} // namespace weir::detail

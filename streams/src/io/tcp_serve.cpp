#include "acceptor.hpp"

#include "weir/actors/context.hpp"
#include "weir/streams/map_async.hpp"

namespace weir {
namespace {

class connection_actor {
public:
  using protocol = weir::protocol<>;

  connection_actor(context& ctx, tcp_connection connection, const callback<tcp_connection>& handle)
      : unfinished_{std::move(connection)} {
    ctx.launch(run(ctx, handle));
  }

  ~connection_actor() {
    if (unfinished_) {
      unfinished_->reset();
    }
  }

private:
  task<> run(context& ctx, callback<tcp_connection> handle) {
    co_await handle(*unfinished_);
    unfinished_ = std::nullopt;
    ctx.stop();
  }

  std::optional<tcp_connection> unfinished_;
};

/// The parent of the connections' actors, which therefore stop with it.
class server_actor {
public:
  using protocol = weir::protocol<>;

  server_actor(context& ctx, detail::acceptor port, callback<tcp_connection> handle,
               std::size_t max_connections)
      : port_{std::move(port)}, handle_{std::move(handle)}, free_slots_{max_connections} {
    ctx.launch(run(ctx));
  }

private:
  task<> run(context& ctx) {
    for (;;) {
      if (free_slots_ == 0) {
        auto [freed, slot] = make_promise<>();
        freed_ = std::move(freed);
        co_await std::move(slot);
      }
      auto connection = co_await port_.read();
      --free_slots_;
      ctx.watch(ctx.spawn<connection_actor>(std::move(*connection), handle_),
                [this](const exit_reason&) {
                  ++free_slots_;
                  freed_.set();
                });
      co_await yield(); // A flood of connections must not keep a stop from arriving.
    }
  }

  detail::acceptor port_;
  callback<tcp_connection> handle_;
  std::size_t free_slots_;
  promise<void> freed_;
};

task<> serve_until_cancelled(detail::acceptor port, callback<tcp_connection> handle,
                             std::size_t max_connections) {
  const auto server =
      this_actor().spawn<server_actor>(std::move(port), std::move(handle), max_connections);
  const stop_guard guard{server};
  if (const exit_reason reason = co_await server.stopped(); reason.failed()) {
    reason.cause().raise();
  }
}

} // namespace

task<> tcp_listener::serve(callback<tcp_connection> handle, std::size_t max_connections) const {
  detail::expect_at_least_one(max_connections, "the number of connections at once");
  return serve_until_cancelled({socket_, address_, options_}, std::move(handle), max_connections);
}

} // namespace weir

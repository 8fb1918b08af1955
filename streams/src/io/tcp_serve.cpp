#include "acceptor.hpp"

#include "weir/actors/context.hpp"
#include "weir/actors/when.hpp"
#include "weir/streams/map_async.hpp"

namespace weir {
namespace {

class connection_actor;
class server_actor;

} // namespace

template <>
inline constexpr std::string_view detail::type_name<connection_actor> = "tcp_connection";
template <>
inline constexpr std::string_view detail::type_name<server_actor> = "tcp_listener";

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
    if (const auto handled = co_await attempt(handle(*unfinished_)); !handled) {
      const error& why = handled.error();
      throw error{why.code(), "with " + to_string(unfinished_->peer()) + ": " + why.what(), why};
    }
    unfinished_ = std::nullopt;
    ctx.stop();
  }

  std::optional<tcp_connection> unfinished_;
};

struct no_more : detail::hint {};

/// The parent of the connections' actors, which therefore stop with it.
class server_actor {
public:
  using protocol = weir::protocol<void(no_more)>;

  server_actor(context& ctx, detail::acceptor port, callback<tcp_connection> handle,
               std::size_t max_connections)
      : ctx_{ctx}, port_{std::move(port)}, handle_{std::move(handle)}, most_{max_connections} {
    ctx.launch(accept_all(), "accepting");
  }

  void on(no_more /*notice*/) {
    ctx_.cancel("accepting");
    ctx_.launch([this]() -> task<> {
      co_await until_fewer_than(1);
      ctx_.stop();
    });
  }

private:
  task<> accept_all() {
    for (;;) {
      co_await until_fewer_than(most_);
      auto connection = co_await port_.read();
      ++open_;
      ctx_.watch(ctx_.spawn<connection_actor>(std::move(*connection), handle_),
                 [this](const exit_reason&) {
                   --open_;
                   closed_one_.set();
                 });
      co_await yield(); // A flood of connections must not keep a stop from arriving.
    }
  }

  task<> until_fewer_than(std::size_t connections) {
    while (open_ >= connections) {
      auto [closed, next_close] = make_promise<>();
      closed_one_ = std::move(closed);
      co_await std::move(next_close);
    }
  }

  context& ctx_;
  detail::acceptor port_;
  callback<tcp_connection> handle_;
  std::size_t most_;
  std::size_t open_ = 0;
  promise<void> closed_one_;
};

task<> serve_on(detail::acceptor port, callback<tcp_connection> handle, serve_options options) {
  const auto server =
      this_actor().spawn<server_actor>(std::move(port), std::move(handle), options.max_connections);
  const stop_guard guard{server};
  const std::stop_callback on_request{options.stop, [&server] { server.tell(no_more{}); }};
  if (const exit_reason reason = co_await server.stopped(); reason.failed()) {
    reason.cause().raise();
  }
}

} // namespace

task<> tcp_listener::serve(callback<tcp_connection> handle, serve_options options) const {
  detail::expect_at_least_one(options.max_connections, "the number of connections at once");
  return serve_on({socket_, address_, options_}, std::move(handle), std::move(options));
}

} // namespace weir

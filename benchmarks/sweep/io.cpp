#include "texts.hpp"

#include <unistd.h>

#include <filesystem>

namespace bench::sweep {
namespace {

using weir::context;

auto as_lines() {
  return weir::map([](std::string text) { return std::move(text += '\n'); });
}

work write_and_read(context& /*ctx*/, number size) {
  const auto path = std::filesystem::temp_directory_path() / ("sweep-" + std::to_string(getpid()));
  co_await (texts(size) | as_lines() | weir::to_file(path));
  const number lines = co_await count_of(weir::lines(path));
  std::filesystem::remove(path);
  co_return lines;
}

/// One line of `size` bytes, in pieces of 10.
work long_line(context& /*ctx*/, number size) {
  co_return (co_await (weir::generate([] { return std::string(10, 'x'); }) | weir::take(size / 10)
                       | weir::split_lines() | weir::to_vector()))
      .at(0)
      .size();
}

weir::task<weir::tcp_address> echo_server(context& ctx) {
  const auto listener = co_await weir::tcp_listen({});
  ctx.launch(listener.serve(
      [](const weir::tcp_connection& client) { return client.incoming() | client.outgoing(); }));
  co_return listener.address();
}

work echoed(const weir::tcp_address& server, number lines) {
  return count_of(texts(lines) | as_lines() | weir::tcp_client(server) | weir::split_lines());
}

work tcp_lines(context& ctx, number size) {
  co_return co_await echoed(co_await echo_server(ctx), size);
}

work tcp_connections(context& ctx, number size) {
  const weir::tcp_address server = co_await echo_server(ctx);
  co_return co_await (weir::range(0, size)
                      | weir::map_async(64, [&](number) { return echoed(server, 1); })
                      | weir::fold(number{0}, std::plus{}));
}

} // namespace

features io() {
  return {
      {"file-lines", 500'000, write_and_read},
      {"long-line", 100'000, long_line},
      {"frames", 500'000,
       [](context&, number size) {
         return count_of(texts(size) | weir::join_frames() | weir::split_frames());
       }},
      {"tcp-lines", 500'000, tcp_lines},
      {"tcp-connections", 500, tcp_connections},
  };
}

} // namespace bench::sweep

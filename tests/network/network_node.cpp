// The other process in the network tests. It prints its address, and then what happens to it.
//
//   network-node [FILE]              a node with one worker, set up by FILE and the environment
//   network-node --proxy FROM TO     passes bytes between two ports on loopback

#include "loopback.hpp"
#include "servant.hpp"

#include <weir/actors/system.hpp>

#include <list>
#include <thread>

namespace network_test {
namespace {

std::atomic<std::uint64_t> runs_left{endless};

void say(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

struct servant {
  using protocol = servant_protocol;

  servant(weir::context& own, weir::node host) : ctx{own}, node{std::move(host)} {}

  Note on(const Order& order) {
    const auto until =
        std::chrono::steady_clock::now() + std::chrono::milliseconds{order.spin_milliseconds()};
    while (std::chrono::steady_clock::now() < until) {
    }
    if (!order.consume_from().empty()) {
      ctx.launch(notes_from(node.peer(order.consume_from()), endless)
                 | weir::for_each([](const Note&) { return weir::sleep(weir::forever); }));
    }
    if (order.stop_after_runs() > 0) {
      runs_left = order.stop_after_runs();
    }
    Note reply;
    reply.set_text(std::string{weir::caller().value()} + std::string(order.reply_bytes(), '.'));
    return reply;
  }

  weir::context& ctx;
  weir::node node;
};

weir::task<> serve(weir::context& ctx, std::string file) {
  const weir::node node{ctx, weir::load_node_options(file)};
  node.expose("servant", ctx.spawn<servant>(node));
  node.offer("notes", [&ctx](const weir::stream_request<Notes>& request) {
    const Notes& wanted = request.argument;
    const bool quiet = wanted.count() != endless;
    const auto report = [&ctx, quiet](void* /*nothing*/) {
      quiet ? void() : say("run freed");
      if (--runs_left == 0) {
        ctx.shut_down();
      }
    };
    quiet ? void() : say("run started");
    return weir::range(std::uint64_t{0}, wanted.count())
           | weir::map([size = wanted.bytes_each(),
                        life = std::shared_ptr<void>{nullptr, report}](std::uint64_t number) {
               Note note;
               note.set_number(number);
               note.mutable_text()->resize(size);
               return note;
             });
  });
  say(node.address());
  co_await weir::sleep(weir::forever);
}

void pass_on(int from, int to) {
  std::array<char, 16384> bytes{};
  ssize_t count = 0;
  while ((count = ::read(from, bytes.data(), bytes.size())) > 0
         && ::send(to, bytes.data(), static_cast<std::size_t>(count), MSG_NOSIGNAL) == count) {
  }
  ::shutdown(to, SHUT_RDWR);
}

[[noreturn]] void proxy(const std::string& from, const std::string& to) {
  const loopback_socket listener;
  say(listener.listen(from));
  for (std::list<loopback_socket> onward;;) {
    const int near = ::accept(listener.get(), nullptr, nullptr);
    onward.emplace_back().connect(to);
    std::thread{pass_on, near, onward.back().get()}.detach();
    std::thread{pass_on, onward.back().get(), near}.detach();
  }
}

} // namespace
} // namespace network_test

int main(int argc, char** argv) {
  if (argc == 4) {
    network_test::proxy(argv[2], argv[3]);
  }
  return weir::run({.workers = 1, .log_events_per_second = 0}, [&](weir::context& ctx) {
    return network_test::serve(ctx, argc > 1 ? argv[1] : "");
  });
}

// A chat server whose rooms are spread over a cluster. Clients of any node meet in any room.
//
//   WEIR_NODE_LISTEN=127.0.0.1:7400 chat 7001 &
//   WEIR_CLUSTER_REGISTRY=127.0.0.1:7400 chat 7002 &
//   nc 127.0.0.1 7002      # Type a name, a room, lines to say, and /leave.
//
// The first node holds the registry. For that one to be free to leave too, use etcd://HOST:PORT.

#include <weir/cluster.hpp>
#include <weir/streams/io.hpp>
#include <weir/streams/stream_reader.hpp>
#include <weir/streams/stream_writer.hpp>

#include <chat.pb.h>

#include <algorithm>
#include <cctype>
#include <iostream>
#include <sstream>

namespace {

using chat::Line;

/// A client that falls further behind than this misses lines, and holds no one up.
constexpr weir::buffer_options scrollback{.elements = 10'000,
                                          .when_full = weir::buffer_overflow::drop_oldest};

Line line_of(const std::string& text) {
  Line made;
  made.set_text(text + '\n');
  return made;
}

bool is_name(std::string_view text) {
  return !text.empty() && text.size() <= 32
         && std::ranges::all_of(text, [](unsigned char each) { return std::isalnum(each) != 0; });
}

// [room]
/// Puts all that is said in a room into one order. It has nothing to save when it moves.
class room {
public:
  using protocol = weir::protocol<void(Line)>;

  room(const weir::ownership& owned, const weir::cluster& cluster)
      : listeners_{cluster.topic<Line>(owned.id)} {}

  weir::task<> on(Line said) { return listeners_.send(std::move(said)); }

private:
  weir::cluster_topic<Line> listeners_;
};
// [/room]

/// Tells a room that someone has come and, however the visit ends, that they have gone.
class presence {
public:
  presence(weir::receiver<Line> place, const std::string& name)
      : place_{std::move(place)}, farewell_{line_of("* " + name + " left")} {
    place_.tell(line_of("* " + name + " joined"));
  }
  presence(const presence&) = delete;
  presence& operator=(const presence&) = delete;
  ~presence() { place_.tell(std::move(farewell_)); }

private:
  weir::receiver<Line> place_;
  Line farewell_;
};

/// One client, from its name to its last line.
class session {
public:
  session(weir::cluster cluster, weir::entities<room::protocol> rooms,
          const weir::tcp_connection& client)
      : cluster_{std::move(cluster)}, rooms_{std::move(rooms)},
        keyboard_{client.incoming() | weir::split_lines(4096)}, screen_{client.outgoing()} {}

  weir::task<> run() {
    if (const auto name = co_await prompt("Your name?")) {
      while (const auto id = co_await prompt("Which room?")) {
        // [subscribe]
        const auto heard = co_await cluster_.topic<Line>(*id).subscribe(scrollback);
        co_await weir::when_any(show(heard), speak(*name, rooms_.ref(*id)));
        // [/subscribe]
      }
    }
    co_await screen_.close();
  }

private:
  weir::task<> show(weir::source<Line> lines) {
    co_await (lines | weir::for_each([this](Line each) { return screen_.write(each.text()); }));
  }

  weir::task<> speak(std::string name, weir::receiver<Line> place) {
    const presence here{place, name};
    while (const auto text = co_await keyboard_.next()) {
      if (*text == "/leave") {
        break;
      }
      co_await place.send(line_of(name + ": " + *text));
    }
  }

  /// Asks until the answer is a name. Gives nothing if the client has gone.
  weir::task<std::optional<std::string>> prompt(std::string question) {
    for (;;) {
      co_await screen_.write(question + " (letters and digits)\n");
      if (auto answer = co_await keyboard_.next(); !answer || is_name(*answer)) {
        co_return answer;
      }
    }
  }

  weir::cluster cluster_;
  weir::entities<room::protocol> rooms_;
  weir::stream_reader<std::string> keyboard_;
  weir::stream_writer<std::string> screen_;
};

} // namespace

int main(int argc, char** argv) {
  std::uint16_t port = 0;
  if (argc != 2 || !(std::istringstream{argv[1]} >> port)) {
    std::cerr << "usage: chat PORT\n";
    return 2;
  }
  return weir::run([port](weir::context& ctx) -> weir::task<> {
    const weir::node node{ctx, weir::load_node_options()};
    const weir::cluster cluster{ctx, node, weir::load_cluster_options()};
    const auto rooms = cluster.shard<room>({.name = "room"}, cluster);
    co_await cluster.joined();

    const auto door = co_await weir::tcp_listen({.port = port}, {.idle_timeout = weir::forever});
    std::cout << "node " << node.address() << " has chat on " << to_string(door.address()) << '\n'
              << std::flush;
    co_await door.serve([=](weir::tcp_connection client) -> weir::task<> {
      co_await session{cluster, rooms, client}.run();
    });
  });
}

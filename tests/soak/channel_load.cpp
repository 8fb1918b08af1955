// Channels from this node into the stores of the others, and from them into its own.
#include "load.hpp"

#include "weir/connectors/file.hpp"
#include "weir/connectors/node.hpp"
#include "weir/connectors/sqlite.hpp"
#include "weir/messaging.hpp"

#include <fmt/core.h>

#include <fstream>

namespace soak {
namespace {

namespace messaging = weir::messaging;

std::string write_configuration(const load& here) {
  const std::string path = here.places.file(here.index, "toml");
  std::ofstream file{path};
  for (const store kind : stores) {
    file << fmt::format(R"(
[channels.to_{0}]
connector = "node"
name = "{0}"
peer = "{1}"
[channels.for_{0}]
connector = "node"
name = "{0}"
[channels.{0}]
connector = "{0}"
path = "{2}"
)",
                        name_of(kind), here.places.address(layout::keeper(here.index, kind)),
                        here.places.stored(here.index, kind));
    if (kind == store::sqlite) {
      // SQLite's own cache would grow with the table for the whole run, up to its 2 MB.
      file << "setup = 'pragma cache_size = 16; create table if not exists notes (text)'\n"
              "statement = 'insert into notes values (?1)'\n";
    }
  }
  return path;
}

/// Sends notes that differ from all others, and lists each once it has been acknowledged.
struct note_sender {
  weir::task<> send_some() {
    std::vector<std::pair<std::string, weir::future<>>> sent;
    for (int each = 0; each < 20; ++each) {
      const std::string note = fmt::format("({} {})", name, ++count);
      sent.emplace_back(note, out.send(note));
    }
    for (auto& [note, answer] : sent) {
      co_await std::move(answer);
      acknowledged << note << '\n' << std::flush;
    }
    require(acknowledged.good(), "the list of acknowledgements can be written");
  }

  messaging::emitter<std::string> out;
  std::string name;
  std::ofstream acknowledged;
  std::uint64_t count = 0;
};

} // namespace

void start_channel_load(const load& here) {
  const messaging::app app{
      here.ctx,
      {.config = write_configuration(here),
       .connectors = {messaging::file_connector(), messaging::node_connector(here.node),
                      messaging::sqlite_connector()}}};
  for (const store kind : stores) {
    app.process("for_" + name_of(kind), name_of(kind),
                [calls = 0U](const std::string& note) mutable {
                  if (++calls % 1000 == 0) {
                    throw std::runtime_error{"a handler fails now and then"};
                  }
                  return note;
                });
    const auto sender = std::make_shared<note_sender>(
        app.emitter<std::string>("to_" + name_of(kind)), here.name,
        std::ofstream{here.places.acknowledged(here.index, kind), std::ios::app});
    here.repeat("channel-" + name_of(kind), 250ms, [sender] { return sender->send_some(); });
  }
  app.start();
}

} // namespace soak

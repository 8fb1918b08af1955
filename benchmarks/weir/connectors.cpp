#include "connectors.hpp"

#include "weir/actors.hpp"
#include "weir/connectors/file.hpp"
#include "weir/connectors/kafka.hpp"
#include "weir/connectors/nats.hpp"
#include "weir/connectors/node.hpp"
#include "weir/connectors/postgres.hpp"
#include "weir/connectors/sqlite.hpp"
#include "weir/messaging.hpp"

#include <fmt/core.h>

namespace bench {
namespace {

namespace messaging = weir::messaging;

std::string config_text(const std::string& connector, const std::string& settings) {
  return fmt::format("[channels.items]\nconnector = '{}'\n{}", connector, settings);
}

void produce(const messaging::app& app, std::uint64_t size) {
  app.produce("items", weir::range(0, size) | weir::map(payload));
}

void consume(const messaging::app& app, tally& read) {
  app.consume("items", [&read](const std::string& text) {
    if (read.add(text); read.done()) {
      weir::this_actor().shut_down();
    }
  });
}

constexpr const char* table = R"toml(
setup = "create table if not exists items (payload text)"
statement = "insert into items values ($1)"
query = "select payload from items"
)toml";

} // namespace

void connected::configure(messaging::connector chosen, const std::string& settings) {
  config_ = folder_.file("weir.toml", config_text(chosen.name, settings));
  connector_ = std::move(chosen);
}

void connected::write(std::uint64_t size) const {
  weir::system actors;
  const messaging::app app{actors.root(), {.config = config_, .connectors = {connector_}}};
  produce(app, size);
  actors.run(app.run());
  check("the count", app.status().at(0).received, size);
}

double connected::read(std::uint64_t size) const {
  tally read{size};
  weir::system actors;
  const messaging::app app{actors.root(), {.config = config_, .connectors = {connector_}}};
  consume(app, read);
  app.start();
  actors.serve();
  return read.per_second();
}

on_file::on_file() {
  configure(messaging::file_connector(), "path = 'items'\nposition = 'position'");
}

on_sqlite::on_sqlite() {
  configure(messaging::sqlite_connector(), fmt::format("path = 'items'{}", table));
}

on_postgres::on_postgres() {
  configure(messaging::postgres_connector(),
            fmt::format("url = '{} password={}'{}", server.url(), server.password, table));
}

on_nats::on_nats() {
  configure(messaging::nats_connector(),
            fmt::format("url = '{}'\nsubject = 'items'\ngroup = 'g'", server.address()));
}

on_kafka::on_kafka(int sticky_ms) {
  configure(messaging::kafka_connector(),
            fmt::format("brokers = '{}'\ntopic = 'items'\ngroup = 'g'\nproperties = "
                        "'sticky.partitioning.linger.ms={}, queued.min.messages=10000000'",
                        cluster.brokers(), sticky_ms));
}

double node_channel(std::uint64_t size) {
  tally read{size};
  weir::system actors;
  const weir::node near{actors.root()};
  const weir::node far{actors.root()};
  const support::scratch_folder folder;
  const std::string config = folder.file(
      "weir.toml", config_text("node", fmt::format("name = 'items'\npeer = '{}'", far.address())));
  const messaging::app reader{actors.root(), {config, {messaging::node_connector(far)}, "reader"}};
  const messaging::app writer{actors.root(), {config, {messaging::node_connector(near)}, "writer"}};
  consume(reader, read);
  produce(writer, size);
  reader.start();
  writer.start();
  actors.serve();
  return read.per_second();
}

} // namespace bench

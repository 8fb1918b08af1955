#include "outside.hpp"

#include "weir/connectors/file.hpp"
#include "weir/connectors/kafka.hpp"
#include "weir/connectors/nats.hpp"
#include "weir/connectors/node.hpp"
#include "weir/connectors/sqlite.hpp"

namespace messaging_test {
namespace {

std::string line(const std::string& key, const std::string& value) {
  return key + " = '" + value + "'\n";
}

std::string table(const std::string& name, const std::string& mark) {
  return line("setup", "create table if not exists " + name + " (payload text, key text)")
         + line("statement", "insert into " + name + " values (" + mark + "1, " + mark + "2)")
         + line("parameters", "text, key") + line("query", "select payload, key from " + name);
}

template <class Server>
outside served_by(const std::shared_ptr<Server>& server, const connector& by,
                  std::string settings) {
  return {.writer = by,
          .reader = by,
          .settings = std::move(settings),
          .kill = [server] { server->kill(); },
          .revive = [server] { server->start(); }};
}

outside in_a_folder(const std::string& name) {
  const auto folder = std::make_shared<support::scratch_folder>();
  const bool is_file = name == "file";
  const connector by = is_file ? file_connector() : sqlite_connector();
  return {.writer = by,
          .reader = by,
          .settings = line("path", *folder / "data")
                      + (is_file ? line("position", *folder / "position") : table("items", "?")),
          .resumes = is_file,
          .keeps_keys = !is_file,
          .keeps_headers = false,
          .kept_alive = folder};
}

outside on_postgres() {
  static int tables = 0;
  const std::shared_ptr<support::postgres_server> unowned{std::shared_ptr<void>{},
                                                          &shared_postgres()};
  outside made = served_by(unowned, postgres_connector(),
                           line("url", unowned->url()) + line("password", postgres_login().password)
                               + table("items" + std::to_string(++tables), "$"));
  made.resumes = made.keeps_headers = false;
  return made;
}

outside on_connector(const std::string& name, weir::system& system) {
  if (name == "postgres") {
    return on_postgres();
  }
  if (name == "nats") {
    const auto server = std::make_shared<support::nats_server>();
    return served_by(server, nats_connector(),
                     line("url", server->address()) + line("subject", "items")
                         + line("group", "g"));
  }
  if (name == "kafka") {
    const auto cluster = std::make_shared<support::kafka_cluster>("items", 1);
    return served_by(cluster, kafka_connector(),
                     line("brokers", cluster->brokers()) + line("topic", "items")
                         + line("group", "g")
                         + line("properties", quick_kafka[0] + "," + quick_kafka[1]));
  }
  if (name == "node") {
    const weir::node near{system.root()};
    const weir::node far{system.root()};
    return {.writer = node_connector(near),
            .reader = node_connector(far),
            .settings = line("peer", far.address()) + line("name", "items"),
            .stores = false};
  }
  return in_a_folder(name);
}

} // namespace

outside make_outside(const std::string& connector_name, weir::system& system) {
  outside made = on_connector(connector_name, system);
  made.settings = "[channels.items]\n" + line("connector", connector_name) + line("backoff", "20ms")
                  + line("max_backoff", "200ms") + line("format", "json") + made.settings;
  return made;
}

support::postgres_server& shared_postgres() {
  static support::postgres_server server;
  return server;
}

postgres_options postgres_login() {
  return {.url = shared_postgres().url(), .password = support::postgres_server::password};
}

weir::source<record> numbered_records(int count) {
  return weir::range(0, count) | weir::map([](int each) {
           return record{std::to_string(each), metadata{std::to_string(each % 16)}};
         });
}

} // namespace messaging_test

// Turns hot readings into alerts. The configuration says where they come from and go to: local.toml
// uses a file and SQLite, and production.toml NATS and PostgreSQL.

#include "weir/actors.hpp"
#include "weir/connectors/file.hpp"
#include "weir/connectors/sqlite.hpp"
#include "weir/messaging.hpp"
#ifdef WITH_SERVERS
#include "weir/connectors/nats.hpp"
#include "weir/connectors/postgres.hpp"
#endif

#include <alerts.pb.h>

#include <iostream>

namespace {

using alerts::Alert;
using alerts::Reading;
namespace messaging = weir::messaging;

std::vector<messaging::connector> connectors() {
  std::vector all{messaging::file_connector(), messaging::sqlite_connector()};
#ifdef WITH_SERVERS
  all.insert(all.end(), {messaging::nats_connector(), messaging::postgres_connector()});
#endif
  return all;
}

// [service]
weir::task<> serve(weir::context& ctx, std::filesystem::path config) {
  const messaging::app app{ctx, {.config = config, .connectors = connectors()}};
  app.process("readings", "alerts", [](const Reading& reading) -> std::optional<Alert> {
    if (reading.celsius() < 40) {
      return std::nullopt;
    }
    Alert alert;
    alert.set_reading(reading.id());
    alert.set_text("too hot in " + reading.station());
    return alert;
  });
  co_await app.run(); // Until the sources end, or SIGTERM.
  for (const messaging::channel_status& each : app.status()) {
    std::cout << each.name << ": " << each.received << " by " << each.connector << '\n';
  }
}
// [/service]

} // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: alerts CONFIG.toml\n";
    return 2;
  }
  return weir::run([&](weir::context& ctx) { return serve(ctx, argv[1]); });
}

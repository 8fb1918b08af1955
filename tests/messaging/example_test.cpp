#include "outside.hpp"

#include "weir/connectors/nats.hpp"
#include "weir/connectors/sqlite.hpp"

#include <csignal>
#include <fstream>
#include <thread>

namespace messaging_test {
namespace {

/// The service is killed each time `step` more readings have arrived.
void survive_kills(std::int64_t total, std::int64_t step) {
  support::nats_server broker;
  support::postgres_server database;
  quiet_system system;
  const auto reading = [](std::int64_t id) {
    return record{R"({"celsius": 50, "id": )" + std::to_string(id) + "}"};
  };
  system.run(weir::range(std::int64_t{0}, total) | weir::map(reading)
             | nats_sink({.url = broker.address(), .subject = "readings"}));

  // With no primary key, the table shows the duplicates too.
  const postgres_options login{.url = database.url(),
                               .password = support::postgres_server::password,
                               .setup =
                                   "create table if not exists alerts (reading bigint, text text)"};
  const auto count = [&](const std::string& what) {
    const auto counted =
        system.run(postgres_query(login, "select count(" + what + ") from alerts") | weir::last());
    return std::get<std::int64_t>(counted->at(0));
  };
  const support::strings command{ALERTS, ALERTS_FOLDER "/production.toml"};
  const support::strings environment{"WEIR_CONNECTORS_NATS_URL=" + broker.address(),
                                     "WEIR_CONNECTORS_NATS_ACK_WAIT=1s",
                                     "WEIR_CONNECTORS_NATS_BATCH=256",
                                     "WEIR_CONNECTORS_POSTGRES_BATCH=256",
                                     "WEIR_CONNECTORS_POSTGRES_URL=" + login.url,
                                     "WEIR_CONNECTORS_POSTGRES_PASSWORD=" + login.password};
  const auto await_progress = [&] {
    const std::int64_t goal = std::min(total, count("distinct reading") + step);
    eventually("more alerts", [&] {
      std::this_thread::sleep_for(20ms); // Counting is costly.
      return count("distinct reading") >= goal;
    });
  };

  int kills = 0;
  for (; count("distinct reading") < total; ++kills) {
    const support::program service{command, environment};
    await_progress();
    if (kills == 0) { // The service lives through these two.
      broker.kill();
      broker.start();
      await_progress();
      database.kill();
      database.start();
      await_progress();
    }
  }
  CHECK(count("distinct reading") == total);
  CHECK(count("case when reading between 0 and " + std::to_string(total - 1)
              + " then null else 1 end")
        == 0);
  SUCCEED("killed " << kills << " times, with " << count("*") - total << " duplicates");

  support::program last{command, environment};
  system.run(weir::values(total) | weir::map(reading)
             | nats_sink({.url = broker.address(), .subject = "readings"}));
  eventually("one more alert", [&] { return count("distinct reading") > total; });
  ::kill(last.id(), SIGTERM);
  CHECK(last.wait() == 128 + SIGTERM);
  CHECK_THAT(last.errors, !ContainsSubstring(login.password));
}

} // namespace

TEST_CASE("the example runs on a file and SQLite") {
  const support::scratch_folder folder;
  for (const std::string name : {"local.toml", "readings.jsonl"}) {
    std::filesystem::copy(ALERTS_FOLDER "/" + name, folder / name);
  }
  support::program service{{ALERTS, folder / "local.toml"}};
  CHECK(service.wait() == 0);
  CHECK(service.output == "alerts: 2 by sqlite\nreadings: 3 by file\nrejects: 1 by file\n");
  CHECK(quiet_system{}.run(sqlite_query({.path = folder / "alerts.db"}, "select * from alerts")
                           | weir::to_vector())
        == std::vector<row>{{std::int64_t{2}, "too hot in Timbuktu"},
                            {std::int64_t{4}, "too hot in Kuwait City"}});
  std::string rejected;
  std::getline(std::ifstream{folder / "rejects.txt"}, rejected);
  CHECK_THAT(rejected, ContainsSubstring("mild"));
}

TEST_CASE("every message arrives, though the service, the broker and the database are killed") {
  survive_kills(20'000, 2000);
}

TEST_CASE("so does each of 100,000, through dozens of kills", "[.full]") {
  survive_kills(100'000, 1000);
}

} // namespace messaging_test

#include "outside.hpp"

#include "weir/connectors/sqlite.hpp"

#include <unistd.h>

#include <fstream>

namespace messaging_test {
namespace {

/// Either database. Both take parameters written as `$1`.
struct database {
  [[nodiscard]] weir::source<row> query(const std::string& text, row parameters = {}) const {
    return name == "sqlite" ? sqlite_query({.path = file}, text, std::move(parameters))
                            : postgres_query(postgres_login(), text, std::move(parameters));
  }

  [[nodiscard]] weir::sink<message<row>> sink(const std::string& setup,
                                              const std::string& text) const {
    postgres_options login = postgres_login();
    login.setup = setup;
    return name == "sqlite" ? sqlite_sink({.path = file, .setup = setup}, text)
                            : postgres_sink(login, text);
  }

  std::string name;
  support::scratch_folder folder{};
  std::string file = folder.file("db", "");
};

std::size_t resident_bytes() {
  std::size_t pages = 0;
  std::ifstream{"/proc/self/statm"} >> pages >> pages;
  return pages * static_cast<std::size_t>(::getpagesize());
}

/// The growth of this process while a consumer that keeps pausing reads `count` rows.
std::size_t growth_over(const database& db, std::int64_t count) {
  quiet_system system;
  const std::string text =
      db.name == "sqlite"
          ? "with recursive n(i) as (select 1 union all select i + 1 from n where i < $1) "
            "select i, 'a row of some length, number ' || i from n"
          : "select i, 'a row of some length, number ' || i from (select generate_series(1, "
            "$1::int) i) n";
  std::int64_t sum = 0;
  const std::size_t before = resident_bytes();
  std::size_t most = before;
  system.run(db.query(text, {count}) | weir::chunk(5000)
             | weir::for_each([&](std::vector<row> rows) -> task<> {
                 for (const row& each : rows) {
                   sum += std::get<std::int64_t>(each[0]);
                 }
                 most = std::max(most, resident_bytes());
                 co_await weir::sleep(5ms);
               }));
  CHECK(sum == count * (count + 1) / 2);
  return most - before;
}

constexpr std::size_t flat = std::size_t{32} << 20U;

} // namespace

TEST_CASE("a plain sink stores the rows before a failure, and fails at a row that is rejected") {
  const database db{GENERATE("sqlite", "postgres")};
  const auto stored = db.sink("create table if not exists small (n bigint check (n < 100))",
                              "insert into small values ($1)");
  const auto as_row = weir::map([](std::int64_t each) {
    return each == 5 ? throw std::runtime_error{"no fives"} : message{row{each}};
  });
  quiet_system system;
  CHECK_THROWS_WITH(system.run(weir::range(0L, 9L) | as_row | stored), "no fives");
  CHECK(system.run(db.query("select n from small") | weir::count()) == 5);
  CHECK_THROWS_WITH(system.run(weir::values(99L, 100L) | as_row | stored),
                    Catch::Matchers::ContainsSubstring("constraint"));
  CHECK(system.run(db.query("select n from small") | weir::count()) == 6);
}

TEST_CASE("values of every type are bound, never spliced, and come back the same") {
  const database db{GENERATE("sqlite", "postgres")};
  const row values{std::int64_t{INT64_MIN}, 0.1, "'); drop table kinds; --", blob{{"\0\xff", 2}},
                   sql_value{}};
  quiet_system system;
  system.run(weir::values(values) | weir::map([](row each) { return message{std::move(each)}; })
             | db.sink("create table kinds (a bigint, b float8, c text, d bytea, e text)",
                       "insert into kinds values ($1, $2, $3, $4, $5)"));
  CHECK(system.run(db.query("select * from kinds where c = $1", {values[2]}) | weir::to_vector())
        == std::vector<row>{values});
}

TEST_CASE("a rejected row is refused alone, and the others are acknowledged once committed") {
  const database db{GENERATE("sqlite", "postgres")};
  answers source;
  quiet_system system;
  system.run(source.of(1000) | map_payloads([](int n) { return row{std::int64_t{n}}; })
             | db.sink("create table fussy (n bigint check (n % 400 <> 399))",
                       "insert into fussy values ($1)"));
  CHECK(source.refused == std::vector{399, 799});
  CHECK(source.acked.size() == 998);
  CHECK(system.run(db.query("select count(*) from fussy") | weir::first())
        == row{std::int64_t{998}});
}

TEST_CASE("a statement that cannot work stops its channel, and is not blamed on the messages") {
  quiet_system system;
  const std::string name = GENERATE("sqlite", "postgres");
  outside place = make_outside(name, system);
  place.settings.replace(place.settings.find("insert into "), 12, "insert into no_");
  const configured app{system, place.settings + "on_failure = 'skip'", {place.writer}};
  app.produce("items", numbered_records(5));
  CHECK_THROWS_WITH(system.run(app.run()), ContainsSubstring("no_items"));
  CHECK(app["items"].skipped == 0);
}

TEST_CASE("a cancel stops a query that would never give a row") {
  const database db{GENERATE("sqlite", "postgres")};
  const std::string endless =
      "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n";
  quiet_system system;
  CHECK_THROWS_WITH(system.run(weir::timeout(300ms, db.query(endless) | weir::count())),
                    ContainsSubstring("300ms"));
  if (db.name == "postgres") {
    const auto others = db.query("select count(*) from pg_stat_activity where application_name = "
                                 "'weir' and state = 'active' and pid <> pg_backend_pid()");
    eventually("the query to end",
               [&] { return system.run(others | weir::last()) == row{std::int64_t{0}}; });
  }
  CHECK(system.shutdown().missed.empty());
}

TEST_CASE("a long query into a slow consumer takes flat memory") {
  const database db{GENERATE("sqlite", "postgres")};
  const std::size_t growth = growth_over(db, SANITIZED ? 50'000 : 1'000'000);
  CHECK((SANITIZED || growth < flat)); // A sanitizer holds on to freed memory.
}

TEST_CASE("so do ten million rows", "[.full]") {
  const database db{GENERATE("sqlite", "postgres")};
  const std::size_t growth = growth_over(db, 10'000'000);
  WARN(db.name << " grew by " << growth << " bytes");
  CHECK(growth < flat);
}

TEST_CASE("no error repeats a PostgreSQL password") {
  quiet_system system;
  const auto read = [&](const postgres_options& options) {
    system.run(postgres_query(options, "select 1") | weir::count());
  };
  CHECK_THROWS_WITH(read({.url = shared_postgres().url(), .password = "hunter2"}),
                    ContainsSubstring("authentication failed") && !ContainsSubstring("hunter2"));
  const std::string url =
      GENERATE("postgresql://u:hunter2%zz@127.0.0.1/d", "password=x hunter2",
               "postgresql://u:hunter2/x@127.0.0.1/d", "postgresql://u:x@hunter2@127.0.0.1/d");
  CHECK_THROWS_WITH(postgres_query({.url = url}, "select 1"),
                    ContainsSubstring("not a PostgreSQL URL") && !ContainsSubstring("hunter2"));
}

} // namespace messaging_test

#include "stores.hpp"

#include "weir/messaging/detail/handle.hpp"

#include <libpq-fe.h>
#include <sqlite3.h>

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

namespace bench::client {
namespace {

using weir::messaging::detail::handle;
using weir::messaging::detail::out;
using pg_result = handle<PGresult, PQclear>;

constexpr const char* create = "create table if not exists items (payload text)";
constexpr const char* insert = "insert into items values ($1)";

struct sqlite_session {
  sqlite_session(const std::string& path, const char* text) {
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    sqlite3_open_v2(path.c_str(), out{database}, flags, nullptr);
    execute("pragma journal_mode = wal; pragma synchronous = full");
    execute(create);
    sqlite3_prepare_v2(database.get(), text, -1, out{statement}, nullptr);
  }

  void execute(const char* text) const {
    require(sqlite3_exec(database.get(), text, nullptr, nullptr, nullptr) == SQLITE_OK, text);
  }

  handle<sqlite3, sqlite3_close> database;
  handle<sqlite3_stmt, sqlite3_finalize> statement;
};

struct postgres_session {
  explicit postgres_session(const support::postgres_server& server)
      : connection{PQconnectdb((server.url() + " password=" + server.password).c_str())} {}

  void execute(const char* text) const {
    require(PQresultStatus(pg_result{PQexec(connection.get(), text)}.get()) == PGRES_COMMAND_OK,
            text);
  }

  handle<PGconn, PQfinish> connection;
};

} // namespace

void on_file::write(std::uint64_t size) const {
  const int file = ::open((folder / "items").c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  std::string text;
  for (std::uint64_t each = 0; each < size;) {
    text.append(payload(each++)).push_back('\n');
    if (each % 65'536 == 0 || each == size) {
      require(::write(file, text.data(), text.size()) == std::ssize(text) && ::fdatasync(file) == 0,
              "write");
      text.clear();
    }
  }
  ::close(file);
}

double on_file::read(std::uint64_t size) const {
  tally read{size};
  std::ifstream file{folder / "items"};
  for (std::string line; std::getline(file, line);) {
    read.add(line);
  }
  return read.per_second();
}

void on_sqlite::write(std::uint64_t size) const {
  const sqlite_session session{folder / "items", insert};
  for (std::uint64_t each = 0; each < size;) {
    session.execute("begin immediate");
    for (const std::uint64_t end = std::min(size, each + batch); each < end; ++each) {
      const std::string text = payload(each);
      sqlite3_bind_text64(session.statement.get(), 1, text.data(), text.size(), SQLITE_STATIC,
                          SQLITE_UTF8);
      require(sqlite3_step(session.statement.get()) == SQLITE_DONE, insert);
      sqlite3_reset(session.statement.get());
    }
    session.execute("commit");
  }
}

double on_sqlite::read(std::uint64_t size) const {
  tally read{size};
  const sqlite_session session{folder / "items", "select payload from items"};
  for (sqlite3_stmt* query = session.statement.get(); sqlite3_step(query) == SQLITE_ROW;) {
    read.add({reinterpret_cast<const char*>(sqlite3_column_text(query, 0)),
              static_cast<std::size_t>(sqlite3_column_bytes(query, 0))});
  }
  return read.per_second();
}

void on_postgres::write(std::uint64_t size) const {
  const postgres_session session{server};
  PGconn* connection = session.connection.get();
  session.execute(create);
  PQclear(PQprepare(connection, "add", insert, 0, nullptr));
  PQenterPipelineMode(connection);
  for (std::uint64_t each = 0; each < size;) {
    const std::uint64_t count = std::min(batch, size - each);
    for (const std::uint64_t end = each + count; each < end; ++each) {
      const std::string text = payload(each);
      const char* value = text.c_str();
      PQsendQueryPrepared(connection, "add", 1, &value, nullptr, nullptr, 0);
    }
    PQpipelineSync(connection);
    for (std::uint64_t heard = 0; heard < count; ++heard) {
      require(PQresultStatus(pg_result{PQgetResult(connection)}.get()) == PGRES_COMMAND_OK, insert);
      PQgetResult(connection);
    }
    require(PQresultStatus(pg_result{PQgetResult(connection)}.get()) == PGRES_PIPELINE_SYNC,
            "commit");
  }
}

double on_postgres::read(std::uint64_t size) const {
  tally read{size};
  const postgres_session session{server};
  session.execute("begin; declare rows no scroll cursor for select payload from items");
  const std::string fetch = "fetch " + std::to_string(batch) + " from rows";
  while (!read.done()) {
    const pg_result rows{PQexec(session.connection.get(), fetch.c_str())};
    require(PQntuples(rows.get()) > 0, "fetch");
    for (int each = 0; each < PQntuples(rows.get()); ++each) {
      read.add({PQgetvalue(rows.get(), each, 0),
                static_cast<std::size_t>(PQgetlength(rows.get(), each, 0))});
    }
  }
  return read.per_second();
}

} // namespace bench::client

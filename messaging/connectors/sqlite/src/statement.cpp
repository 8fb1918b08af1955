#include "statement.hpp"

#include "weir/actors/detail/shortage.hpp"

#include <fmt/core.h>

namespace weir::messaging::detail {
namespace {

struct binder {
  int operator()(std::monostate /*null*/) const { return sqlite3_bind_null(to, index); }
  int operator()(std::int64_t number) const { return sqlite3_bind_int64(to, index, number); }
  int operator()(double number) const { return sqlite3_bind_double(to, index, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(to, index, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8);
  }
  int operator()(blob_view value) const {
    return sqlite3_bind_blob64(to, index, value.bytes.data(), value.bytes.size(), SQLITE_STATIC);
  }

  sqlite3_stmt* to;
  int index;
};

void read_view(sqlite3_value* from, sql_view& into) {
  const auto bytes = [from](const void* data) {
    return std::string_view{static_cast<const char*>(data),
                            static_cast<std::size_t>(sqlite3_value_bytes(from))};
  };
  switch (sqlite3_value_type(from)) {
  case SQLITE_INTEGER:
    into = std::int64_t{sqlite3_value_int64(from)};
    break;
  case SQLITE_FLOAT:
    into = sqlite3_value_double(from);
    break;
  [[likely]] case SQLITE_TEXT:
    into = bytes(sqlite3_value_text(from));
    break;
  case SQLITE_BLOB:
    into = blob_view{bytes(sqlite3_value_blob(from))};
    break;
  default:
    into = std::monostate{};
  }
}

} // namespace

sqlite_statement::sqlite_statement(const sqlite_options& options, const std::string& text,
                                   bool writes)
    : path_{options.path} {
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX
                    | (writes || !options.setup.empty() ? SQLITE_OPEN_CREATE : 0);
  const int opened = sqlite3_open_v2(path_.c_str(), out{connection_}, flags, nullptr);
  check(opened);
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(options.timeout).count();
  sqlite3_busy_timeout(connection(), static_cast<int>(std::min<std::int64_t>(wait, INT32_MAX)));
  // In any other mode, a query that waits for its consumer would lock the writers out. A file that
  // cannot be changed can still be read.
  if (const int status =
          sqlite3_exec(connection(), "pragma journal_mode = wal", nullptr, nullptr, nullptr);
      writes || status == SQLITE_BUSY) {
    check(status);
  }
  execute("pragma synchronous = full");
  execute(options.setup.c_str());

  const char* rest = nullptr;
  check(sqlite3_prepare_v2(connection(), text.c_str(), -1, out{statement_}, &rest));
  decltype(statement_) second;
  check(sqlite3_prepare_v2(connection(), rest, -1, out{second}, nullptr));
  if (!statement_ || second) {
    throw error{errc::invalid_argument, "SQLite needs exactly one statement, not: " + text};
  }
}

void sqlite_statement::execute(const char* text) const {
  check(sqlite3_exec(connection(), text, nullptr, nullptr, nullptr));
}

int sqlite_statement::bind(std::span<const sql_view> values) const {
  if (const int wanted = sqlite3_bind_parameter_count(get()); std::ssize(values) != wanted) {
    throw error{errc::invalid_argument,
                fmt::format("the statement takes {} parameters, not {}", wanted, values.size())};
  }
  int index = 0;
  for (const sql_view& each : values) {
    if (const int code = std::visit(binder{get(), ++index}, each); code != SQLITE_OK) {
      return code;
    }
  }
  return SQLITE_OK;
}

std::span<const sql_view> sqlite_statement::current_row() {
  if (columns_.empty()) {
    columns_.resize(static_cast<std::size_t>(sqlite3_data_count(get())));
  }
  for (int index = 0; sql_view & each : columns_) {
    // A connection that has no mutex may read such a value, which saves two calls for each.
    read_view(sqlite3_column_value(get(), index++), each);
  }
  return columns_;
}

void sqlite_statement::check(int code) const {
  if (code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN) {
    const std::string action = fmt::format("{}: {}", path_, sqlite3_errmsg(connection()));
    // SQLite keeps no reason for a full disk.
    errno = code == SQLITE_FULL ? ENOSPC : sqlite3_system_errno(connection());
    if (weir::detail::is_shortage(errno)) {
      throw error::from_errno(action);
    }
  }
  if (code != SQLITE_OK) {
    const errc kind = code == SQLITE_BUSY    ? errc::timeout
                      : code == SQLITE_ERROR ? errc::invalid_argument
                                             : errc::io;
    throw error{kind, fmt::format("{}: {}", path_, sqlite3_errmsg(connection()))};
  }
}

} // namespace weir::messaging::detail

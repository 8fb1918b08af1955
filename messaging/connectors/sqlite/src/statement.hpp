#pragma once

#include "weir/connectors/sqlite.hpp"
#include "weir/messaging/detail/handle.hpp"

#include <sqlite3.h>

namespace weir::messaging::detail {

/// A connection with one prepared statement.
class sqlite_statement {
public:
  sqlite_statement(const sqlite_options& options, const std::string& text, bool writes);

  [[nodiscard]] sqlite3* connection() const noexcept { return connection_.get(); }
  [[nodiscard]] sqlite3_stmt* get() const noexcept { return statement_.get(); }

  void execute(const char* text) const;

  /// The values' bytes must outlive the steps that follow. Gives SQLite's code.
  [[nodiscard]] int bind(std::span<const sql_view> values) const;

  /// Valid until the next step.
  [[nodiscard]] std::span<const sql_view> current_row();

  /// Throws unless `code` is `SQLITE_OK`.
  void check(int code) const;

private:
  std::string path_;
  handle<sqlite3, sqlite3_close_v2> connection_;
  handle<sqlite3_stmt, sqlite3_finalize> statement_;
  std::vector<sql_view> columns_;
};

} // namespace weir::messaging::detail

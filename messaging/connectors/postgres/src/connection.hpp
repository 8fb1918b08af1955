#pragma once

#include "weir/connectors/postgres.hpp"
#include "weir/messaging/detail/handle.hpp"

#include <libpq-fe.h>

namespace weir::messaging::detail {

using pg_result = handle<PGresult, PQclear>;

/// Throws `errc::invalid_argument`, without repeating it, if the URL is malformed.
void expect_url(const postgres_options& options);

/// The server's five-character code for a failure, or nothing if it came from the client.
std::string_view state_of(const PGresult* result) noexcept;

/// The server's sentence, without the detail that repeats the row.
std::string message_of(const PGresult* result);

class pg_connection {
public:
  /// Connects, and runs the setup.
  explicit pg_connection(const postgres_options& options);

  [[nodiscard]] PGconn* get() const noexcept { return connection_.get(); }

  /// Throws unless `result` is a success.
  void check(const PGresult* result) const;

  /// For libpq's calls that give 1 for success.
  void check_sent(int outcome) const;

private:
  handle<PGconn, PQfinish> connection_;
};

/// A row as the arrays that libpq takes. It points into the bytes of blobs.
class pg_parameters {
public:
  /// Gives false for text with a zero byte, which PostgreSQL has no way to hold.
  [[nodiscard]] bool bind(std::span<const sql_view> from);

  [[nodiscard]] int count() const noexcept { return static_cast<int>(values.size()); }

  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;

private:
  std::vector<std::string> texts_; // Each with the zero byte that libpq looks for.
};

/// A result's row as views, which are valid until the next is read.
class pg_row {
public:
  std::span<const sql_view> read(const PGresult* result, int index);

private:
  sql_view value_of(const PGresult* result, int index, int column);

  std::vector<sql_view> columns_;
  std::vector<handle<unsigned char, PQfreemem>> blobs_;
};

source<record_batch> fetched_rows(const postgres_options& options, const std::string& query,
                                  const row& parameters, add_row add, on_ready ready);

} // namespace weir::messaging::detail

#pragma once

#include "weir/connectors/sql.hpp"

namespace weir::messaging {

/// What is not given here comes from libpq's own variables and files, such as `PGPASSWORD`.
struct postgres_options {
  /// A `postgresql://` URL, or libpq's `key=value` form.
  std::string url{};
  std::string user{};
  std::string password{};

  /// PEM files. With an authority, TLS is required and the server's name is checked.
  std::filesystem::path tls_authority{};
  std::filesystem::path tls_certificate{};
  std::filesystem::path tls_key{};

  /// Statements to run on each new connection, such as `create table if not exists`.
  std::string setup{};

  /// The most rows in one fetch, or in one transaction.
  std::size_t batch = 8192;

  /// For connecting, and for a network that has gone silent. It does not limit a statement.
  duration timeout = std::chrono::seconds{10};
};

/// The rows of one query, whose parameters are `$1`, `$2` and so on. They are fetched from a
/// cursor, two batches ahead of the demand, and a cancel stops the query on the server. Integers
/// and booleans are `std::int64_t`, floats `double`, `bytea` a `blob`, and all else text.
source<row> postgres_query(postgres_options options, std::string query, row parameters = {},
                           on_ready ready = {});

/// Runs `statement` with each row as its parameters, and acknowledges after the commit.
sink<message<row>> postgres_sink(postgres_options options, std::string statement,
                                 on_ready ready = {});

/// `postgres`. See `sql_binding`.
connector postgres_connector();

} // namespace weir::messaging

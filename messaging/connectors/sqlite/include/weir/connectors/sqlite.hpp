#pragma once

#include "weir/connectors/sql.hpp"

namespace weir::messaging {

struct sqlite_options {
  std::filesystem::path path{};

  /// Statements to run on each new connection, such as `create table if not exists`.
  std::string setup{};

  /// The most rows in one fetch, or in one transaction.
  std::size_t batch = 8192;

  /// How long to wait for another connection's lock, before failing with `errc::timeout`.
  duration timeout = std::chrono::seconds{5};
};

/// The rows of one query, whose parameters are `?1`, `?2` and so on. It is stepped one batch ahead
/// of the demand, and a cancel interrupts it.
source<row> sqlite_query(sqlite_options options, std::string query, row parameters = {},
                         on_ready ready = {});

/// Runs `statement` with each row as its parameters, and acknowledges after the commit. It makes
/// the file if there is none, and puts it in WAL mode so that readers do not hold it up.
sink<message<row>> sqlite_sink(sqlite_options options, std::string statement, on_ready ready = {});

/// `sqlite`. See `sql_binding`.
connector sqlite_connector();

} // namespace weir::messaging

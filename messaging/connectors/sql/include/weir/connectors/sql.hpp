#pragma once

#include "weir/messaging/batched.hpp"
#include "weir/messaging/polled.hpp"

#include <variant>

// What the database connectors share.
namespace weir::messaging {

struct blob {
  std::string bytes;
  bool operator==(const blob&) const = default;
};

/// `std::monostate` is NULL.
using sql_value = std::variant<std::monostate, std::int64_t, double, std::string, blob>;

/// The columns of a result, or the parameters of a statement.
struct row : std::vector<sql_value> {
  using vector::vector;

  [[nodiscard]] std::size_t byte_size() const noexcept;
};

struct blob_view {
  std::string_view bytes;
};

/// A value that is still in the client library's memory.
using sql_view = std::variant<std::monostate, std::int64_t, double, std::string_view, blob_view>;

/// How a query's poller makes a record of a row.
using add_row = void (*)(std::span<const sql_view> columns, intake& into);

/// The rows of a query, whose poller adds them as it is told.
source<row> rows_from(const std::function<source<record_batch>(add_row)>& query);

/// Writes each batch in one transaction. If the database rejects it, the halves are tried apart,
/// until the rows at fault are found and refused.
class transaction_writer : public batch_writer<message<row>> {
public:
  void write(std::span<message<row>> batch) final;

private:
  /// Commits all, or rolls back and gives the reason that a row was rejected. Throws for any other
  /// failure.
  virtual std::optional<std::string> transact(std::span<const message<row>> batch) = 0;
};

/// A channel on a database. It reads `query`, whose columns are the payload and perhaps the key. It
/// writes by `statement`, whose `parameters` are each `text`, `bytes`, `key` or `header.NAME`.
class sql_binding : public binding {
public:
  setting_map settings() final;
  source<record_batch> incoming(on_ready ready) final;
  sink<record_batch> outgoing(on_ready ready) final;
  [[nodiscard]] format default_format() const final { return format::json; }

private:
  virtual setting_map database_settings() = 0;
  virtual source<record_batch> rows_of(const std::string& query, add_row add, on_ready ready) = 0;
  virtual sink<message<row>> sink_of(const std::string& statement, on_ready ready) = 0;

  std::string query_;
  std::string statement_;
  std::vector<std::string> parameters_{"text"};
};

} // namespace weir::messaging

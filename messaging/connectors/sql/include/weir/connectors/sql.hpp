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

struct blob_view {
  std::string_view bytes;
};

/// A value whose bytes are elsewhere, as in a client library's memory.
using sql_view = std::variant<std::monostate, std::int64_t, double, std::string_view, blob_view>;

/// The columns of a result, or the parameters of a statement.
struct row : std::vector<sql_value> {
  using vector::vector;

  [[nodiscard]] std::vector<sql_view> views() const;
  [[nodiscard]] std::size_t byte_size() const noexcept;
};

// The rest is for those who write a connector to a database.

/// How a query's poller makes a record of a row.
using add_row = void (*)(std::span<const sql_view> columns, intake& into);

/// How a statement's writer finds the parameters in a record.
using read_row = std::function<void(const record_view& from, std::vector<sql_view>& parameters)>;

/// A query or a statement as a stream of whole rows.
source<row> rows_from(const std::function<source<record_batch>(add_row)>& query);
sink<message<row>> rows_into(const std::function<sink<record_batch>(read_row)>& statement);

/// Makes each write one transaction. If the database rejects it, the halves are tried apart, until
/// the rows at fault are found and refused.
class transaction_writer : public record_writer {
protected:
  explicit transaction_writer(read_row read) : read_{std::move(read)} {}

  /// Valid until the next call.
  std::span<const sql_view> parameters_of(const record_view& each);

private:
  void write_records(std::span<record_view> records) final;

  /// Commits all, or rolls back and gives the reason that a row was rejected. Throws for any other
  /// failure.
  virtual std::optional<std::string> transact(std::span<const record_view> records) = 0;

  read_row read_;
  std::vector<sql_view> parameters_;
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
  virtual sink<record_batch> sink_of(const std::string& statement, read_row read,
                                     on_ready ready) = 0;

  std::string query_;
  std::string statement_;
  std::vector<std::string> parameters_{"text"};
};

} // namespace weir::messaging

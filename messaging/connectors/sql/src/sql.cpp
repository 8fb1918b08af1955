#include "weir/connectors/sql.hpp"

#include <fmt/format.h>

namespace weir::messaging {
namespace {

constexpr std::string_view header_prefix = "header.";

/// A number is written into `spare`.
std::string_view text_of(const sql_view& column, std::string& spare) {
  if (const auto* text = std::get_if<std::string_view>(&column)) {
    return *text;
  }
  if (const auto* value = std::get_if<blob_view>(&column)) {
    return value->bytes;
  }
  if (const auto* whole = std::get_if<std::int64_t>(&column)) {
    return spare = fmt::to_string(*whole);
  }
  const auto* real = std::get_if<double>(&column);
  return spare = real != nullptr ? fmt::to_string(*real) : "";
}

void add_payload(std::span<const sql_view> columns, intake& into) {
  if (columns.size() == 1 && std::holds_alternative<std::string_view>(columns[0])) [[likely]] {
    return into.add(std::get<std::string_view>(columns[0]));
  }
  if (columns.empty() || columns.size() > 2) {
    throw error{errc::invalid_argument,
                "a channel's query must give one column, the payload, or two with the key"};
  }
  std::string spare;
  const metadata about =
      columns.size() == 2 ? metadata{std::string{text_of(columns[1], spare)}} : metadata{};
  into.add(text_of(columns[0], spare), about);
}

void add_parameter(const record_view& from, std::string_view name, std::vector<sql_view>& into) {
  if (name == "text") {
    into.emplace_back(from.payload);
  } else if (name == "bytes") {
    into.emplace_back(blob_view{from.payload});
  } else if (name == "key") {
    const std::string_view key = from.about.key();
    into.push_back(key.empty() ? sql_view{} : key);
  } else {
    const auto value = from.about.header(name.substr(header_prefix.size()));
    into.push_back(value ? *value : sql_view{});
  }
}

} // namespace

std::span<const sql_view> transaction_writer::parameters_of(const record_view& each) {
  parameters_.clear();
  read_(each, parameters_);
  return parameters_;
}

void transaction_writer::write_records(std::span<record_view> records) {
  const auto rejection = transact(records);
  if (rejection && records.size() == 1) {
    records[0].nack({errc::bad_input, "the database rejected the row: " + *rejection});
  } else if (rejection) {
    const std::size_t middle = records.size() / 2;
    for (const auto half : {records.first(middle), records.subspan(middle)}) {
      write_records(half);
      std::ranges::for_each(half, &record_view::ack); // In case the other half then throws.
    }
  }
}

setting_map sql_binding::settings() {
  setting_map all = database_settings();
  all.insert({{"query", &query_}, {"statement", &statement_}, {"parameters", &parameters_}});
  return all;
}

source<record_batch> sql_binding::incoming(on_ready ready) {
  return rows_of(query_, add_payload, std::move(ready));
}

sink<record_batch> sql_binding::outgoing(on_ready ready) {
  for (const std::string& each : parameters_) {
    if (each != "text" && each != "bytes" && each != "key" && !each.starts_with(header_prefix)) {
      throw error{
          errc::invalid_argument,
          fmt::format(R"(a parameter must be text, bytes, key or header.NAME, not "{}")", each)};
    }
  }
  const auto read = [names = parameters_](const record_view& each, std::vector<sql_view>& into) {
    for (const std::string& name : names) {
      add_parameter(each, name, into);
    }
  };
  return sink_of(statement_, read, std::move(ready));
}

} // namespace weir::messaging

#include "weir/connectors/sql.hpp"

#include "weir/streams/steps.hpp"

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

sql_value parameter_of(record& from, std::string_view name, bool is_last) {
  const auto payload = [&] { return is_last ? std::move(from.payload) : from.payload; };
  if (name == "text") {
    return payload();
  }
  if (name == "bytes") {
    return blob{payload()};
  }
  if (name == "key") {
    return from.key().empty() ? sql_value{} : from.key();
  }
  const auto value = from.header(name.substr(header_prefix.size()));
  return value ? std::string{*value} : sql_value{};
}

} // namespace

std::size_t row::byte_size() const noexcept {
  std::size_t bytes = sizeof(row) + size() * sizeof(sql_value);
  for (const sql_value& each : *this) {
    if (const auto* text = std::get_if<std::string>(&each)) {
      bytes += text->size();
    } else if (const auto* value = std::get_if<blob>(&each)) {
      bytes += value->bytes.size();
    }
  }
  return bytes;
}

void transaction_writer::write(std::span<message<row>> batch) {
  const auto rejection = transact(batch);
  if (rejection && batch.size() == 1) {
    batch[0].nack({errc::bad_input, "the database rejected the row: " + *rejection});
  } else if (rejection) {
    for (const auto half : {batch.first(batch.size() / 2), batch.subspan(batch.size() / 2)}) {
      write(half);
      std::ranges::for_each(half, &message<row>::ack); // In case the other half then throws.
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
  const auto bind = [names = parameters_](record each) {
    row values;
    values.reserve(names.size());
    for (const std::string& name : names) {
      values.push_back(parameter_of(each, name, &name == &names.back()));
    }
    return std::move(each).with(std::move(values));
  };
  return unpacked() | map(bind) | sink_of(statement_, std::move(ready));
}

} // namespace weir::messaging

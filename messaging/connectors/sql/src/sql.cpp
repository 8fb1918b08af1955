#include "weir/connectors/sql.hpp"

#include "weir/streams/steps.hpp"

#include <fmt/core.h>

namespace weir::messaging {
namespace {

constexpr std::string_view header_prefix = "header.";

struct as_bytes {
  std::string operator()(std::monostate /*null*/) const { return {}; }
  std::string operator()(std::string& text) const { return std::move(text); }
  std::string operator()(blob& value) const { return std::move(value.bytes); }
  std::string operator()(auto number) const { return fmt::format("{}", number); }
};

record record_of(row columns) {
  if (columns.empty() || columns.size() > 2) {
    throw error{errc::invalid_argument,
                "a channel's query must give one column, the payload, or two with the key"};
  }
  return record{std::visit(as_bytes{}, columns[0]),
                columns.size() == 2 ? metadata{std::visit(as_bytes{}, columns[1])} : metadata{}};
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

source<record> sql_binding::incoming(on_ready ready) {
  return rows_of(query_, std::move(ready)) | map(record_of);
}

sink<record> sql_binding::outgoing(on_ready ready) {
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
  return map(bind) | sink_of(statement_, std::move(ready));
}

} // namespace weir::messaging

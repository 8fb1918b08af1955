// A row crosses from the pool to its stream as one record, so that its values are made on the
// thread that frees them. Each column is a `column_header`, and then its bytes.

#include "weir/connectors/sql.hpp"
#include "weir/streams/steps.hpp"

#include <cstring>

namespace weir::messaging {
namespace {

struct column_header {
  std::size_t type; ///< Its index in `sql_view`.
  std::size_t size;
};

template <class Plain>
std::string_view memory_of(const Plain& value) noexcept {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string_view memory_of(std::monostate /*null*/) noexcept {
  return {};
}

std::string_view memory_of(std::string_view text) noexcept {
  return text;
}

std::string_view memory_of(blob_view value) noexcept {
  return value.bytes;
}

template <class Plain>
Plain from_memory(std::string_view bytes) noexcept {
  Plain value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

void add_whole_row(std::span<const sql_view> columns, intake& into) {
  std::string bytes;
  for (const sql_view& each : columns) {
    const auto content = std::visit([](const auto& value) { return memory_of(value); }, each);
    bytes.append(memory_of(column_header{each.index(), content.size()})).append(content);
  }
  into.add(bytes);
}

row whole_row(const record& from) {
  row columns;
  for (std::string_view rest = from.payload; !rest.empty();) {
    const auto [type, size] = from_memory<column_header>(rest);
    const std::string_view content = rest.substr(sizeof(column_header), size);
    rest.remove_prefix(sizeof(column_header) + size);
    switch (type) {
    case sql_view{std::int64_t {}}.index():
      columns.emplace_back(from_memory<std::int64_t>(content));
      break;
    case sql_view{double {}}.index():
      columns.emplace_back(from_memory<double>(content));
      break;
    case sql_view{std::string_view {}}.index():
      columns.emplace_back(std::string{content});
      break;
    case sql_view{blob_view {}}.index():
      columns.emplace_back(blob{std::string{content}});
      break;
    default:
      columns.emplace_back();
    }
  }
  return columns;
}

} // namespace

source<row> rows_from(const std::function<source<record_batch>(add_row)>& query) {
  return query(add_whole_row) | unpacked() | map(whole_row);
}

} // namespace weir::messaging

// A row crosses between a stream and the pool as one record, so that its values are made and freed
// on one thread. Each column is a `column_header`, and then its bytes.

#include "weir/connectors/sql.hpp"
#include "weir/streams/steps.hpp"

namespace weir::messaging {
namespace {

struct column_header {
  std::size_t type; ///< Its index in `sql_view`.
  std::size_t size;
};

struct memory_of {
  std::string_view operator()(std::monostate /*null*/) const noexcept { return {}; }
  std::string_view operator()(std::string_view text) const noexcept { return text; }
  std::string_view operator()(blob_view value) const noexcept { return value.bytes; }
  std::string_view operator()(const auto& plain) const noexcept {
    return {reinterpret_cast<const char*>(&plain), sizeof plain};
  }
};

template <class Plain>
Plain from_memory(std::string_view bytes) noexcept {
  Plain value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

struct view_of {
  sql_view operator()(const std::string& text) const { return std::string_view{text}; }
  sql_view operator()(const blob& value) const { return blob_view{value.bytes}; }
  sql_view operator()(const auto& plain) const { return plain; }
};

struct copy_of {
  sql_value operator()(std::string_view text) const { return std::string{text}; }
  sql_value operator()(blob_view value) const { return blob{std::string{value.bytes}}; }
  sql_value operator()(const auto& plain) const { return plain; }
};

std::string join_columns(std::span<const sql_view> columns) {
  std::string bytes;
  for (const sql_view& each : columns) {
    const std::string_view content = std::visit(memory_of{}, each);
    bytes.append(memory_of{}(column_header{each.index(), content.size()})).append(content);
  }
  return bytes;
}

void split_columns(std::string_view bytes, std::vector<sql_view>& columns) {
  while (!bytes.empty()) {
    const auto [type, size] = from_memory<column_header>(bytes);
    const std::string_view content = bytes.substr(sizeof(column_header), size);
    bytes.remove_prefix(sizeof(column_header) + size);
    switch (type) {
    case sql_view{std::int64_t {}}.index():
      columns.emplace_back(from_memory<std::int64_t>(content));
      break;
    case sql_view{double {}}.index():
      columns.emplace_back(from_memory<double>(content));
      break;
    case sql_view{std::string_view {}}.index():
      columns.emplace_back(content);
      break;
    case sql_view{blob_view {}}.index():
      columns.emplace_back(blob_view{content});
      break;
    default:
      columns.emplace_back();
    }
  }
}

} // namespace

std::vector<sql_view> row::views() const {
  std::vector<sql_view> all(size());
  std::ranges::transform(*this, all.begin(),
                         [](const sql_value& each) { return std::visit(view_of{}, each); });
  return all;
}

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

source<row> rows_from(const std::function<source<record_batch>(add_row)>& query) {
  const auto add = [](std::span<const sql_view> columns, intake& into) {
    into.add(join_columns(columns));
  };
  const auto as_row = [columns = std::vector<sql_view>{}](const record& each) mutable {
    columns.clear();
    split_columns(each.payload, columns);
    row made(columns.size());
    std::ranges::transform(columns, made.begin(),
                           [](const sql_view& column) { return std::visit(copy_of{}, column); });
    return made;
  };
  return query(add) | unpacked() | map(as_row);
}

sink<message<row>> rows_into(const std::function<sink<record_batch>(read_row)>& statement) {
  const auto as_record = [](message<row> each) {
    std::string bytes = join_columns(each.payload.views());
    return std::move(each).with(std::move(bytes));
  };
  return map(as_record) | packed()
         | statement([](const record_view& each, std::vector<sql_view>& columns) {
             split_columns(each.payload, columns);
           });
}

} // namespace weir::messaging

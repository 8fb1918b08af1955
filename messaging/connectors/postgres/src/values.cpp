#include "connection.hpp"

#include <charconv>

namespace weir::messaging::detail {
namespace {

/// The numbers of the built-in types, which never change.
enum type_id : Oid {
  boolean = 16,
  bytea = 17,
  int8 = 20,
  int2 = 21,
  int4 = 23,
  float4 = 700,
  float8 = 701
};

template <class Number>
Number number_in(std::string_view text) noexcept {
  Number number{};
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

template <class Number>
const char* written(Number number, std::string& into) {
  std::array<char, 32> digits{};
  return into.assign(digits.data(), std::to_chars(digits.data(), &digits.back(), number).ptr)
      .c_str();
}

} // namespace

sql_view pg_row::value_of(const PGresult* result, int index, int column) {
  const char* data = PQgetvalue(result, index, column);
  const std::string_view text{data, static_cast<std::size_t>(PQgetlength(result, index, column))};
  if (text.empty() && PQgetisnull(result, index, column) != 0) {
    return {};
  }
  switch (PQftype(result, column)) {
  case boolean:
    return std::int64_t{text == "t" ? 1 : 0};
  case int2:
  case int4:
  case int8:
    return number_in<std::int64_t>(text);
  case float4:
  case float8:
    return number_in<double>(text);
  case bytea: {
    std::size_t size = 0;
    const auto& bytes =
        blobs_.emplace_back(PQunescapeBytea(reinterpret_cast<const unsigned char*>(data), &size));
    if (!bytes) {
      throw std::bad_alloc{};
    }
    return blob_view{{reinterpret_cast<const char*>(bytes.get()), size}};
  }
  default:
    return text;
  }
}

bool pg_parameters::bind(std::span<const sql_view> from) {
  values.assign(from.size(), nullptr);
  lengths.assign(from.size(), 0);
  formats.assign(from.size(), 0);
  texts_.resize(from.size());
  for (std::size_t index = 0; index < from.size(); ++index) {
    const sql_view* each = &from[index];
    if (const auto* whole = std::get_if<std::int64_t>(each)) {
      values[index] = written(*whole, texts_[index]);
    } else if (const auto* real = std::get_if<double>(each)) {
      values[index] = written(*real, texts_[index]);
    } else if (const auto* text = std::get_if<std::string_view>(each)) {
      if (text->find('\0') != std::string::npos) {
        return false;
      }
      values[index] = texts_[index].assign(*text).c_str();
    } else if (const auto* binary = std::get_if<blob_view>(each)) {
      values[index] = binary->bytes.data();
      lengths[index] = static_cast<int>(binary->bytes.size());
      formats[index] = 1;
    }
  }
  return true;
}

std::span<const sql_view> pg_row::read(const PGresult* result, int index) {
  blobs_.clear();
  columns_.resize(static_cast<std::size_t>(PQnfields(result)));
  for (int column = 0; sql_view & each : columns_) {
    each = value_of(result, index, column++);
  }
  return columns_;
}

} // namespace weir::messaging::detail

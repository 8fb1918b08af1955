#include "fields.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace weather {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::size_t max_whole_digits = 6;
constexpr auto npos = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Short and printable, for a message.
std::string quoted(std::string_view text) {
  std::string shown{text.substr(0, 60)};
  std::ranges::replace_if(
      shown, [](unsigned char each) { return each < ' ' || each == 0x7f; }, ' ');
  return fmt::format("\"{}{}\"", shown, shown.size() < text.size() ? "..." : "");
}

/// Takes one field off the front of `row`. It may be in double quotes, as in CSV.
std::string take_field(std::string_view& row, char separator) {
  std::string field;
  std::size_t at = row.find_first_not_of(' ');
  if (at != npos && row[at] == '"') {
    for (++at; at < row.size() && (row[at] != '"' || row.substr(at, 2) == "\"\"");
         at += row[at] == '"' ? 2U : 1U) {
      field += row[at];
    }
    if (at == row.size()) {
      throw std::invalid_argument{"a quote is not closed"};
    }
    row.remove_prefix(at + 1);
  }
  const std::size_t end = std::min(row.find(separator), row.size());
  field += row.substr(0, end);
  row.remove_prefix(std::min(end + 1, row.size()));
  return std::string{trimmed(field)};
}

bool is_empty(std::string_view row) {
  return row.find_first_not_of(" \t;,") == npos;
}

fixed read_temperature(const std::string_view text) {
  std::string_view rest = text;
  const bool negative = rest.starts_with('-');
  rest.remove_prefix(negative || rest.starts_with('+') ? 1 : 0);
  const std::size_t point = std::min(rest.find_first_of(".,"), rest.size());
  std::string_view whole = rest.substr(0, point);
  std::string_view fraction = rest.substr(std::min(point + 1, rest.size()));
  if (whole.size() + fraction.size() == 0 || whole.find_first_not_of(digits) != npos
      || fraction.find_first_not_of(digits) != npos) {
    throw std::invalid_argument{quoted(text) + " is not a temperature"};
  }
  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  if (whole.size() > max_whole_digits || fraction.size() > decimals) {
    throw std::invalid_argument{
        fmt::format("{} has more than {} digits before the point or {} after it", quoted(text),
                    max_whole_digits, decimals)};
  }
  fixed value = 0;
  for (const char each : whole) {
    value = 10 * value + (each - '0');
  }
  for (std::size_t place = 0; place < decimals; ++place) {
    value = 10 * value + (place < fraction.size() ? fraction[place] - '0' : 0);
  }
  return negative ? -value : value;
}

} // namespace

char separator_of(std::string_view row) {
  if (is_empty(row)) {
    return 0;
  }
  row = trimmed(row);
  row.remove_prefix(row.starts_with('"') ? std::min(row.find('"', 1), row.size()) : 0);
  const auto has = [&](char each) { return row.find(each) != npos; };
  // A tab beside a comma is only spacing.
  const bool tab = has('\t') && row.find(",\t") == npos && row.find("\t,") == npos;
  return has(';') ? ';' : tab ? '\t' : has(',') ? ',' : ';';
}

// A first row that is merely bad must not be skipped, so a header has to use a header's words.
bool is_header(std::string_view row, char separator) {
  std::string titles{trimmed(row)};
  std::ranges::transform(titles, titles.begin(),
                         [](unsigned char each) { return std::tolower(each); });
  const std::size_t split = titles.find(separator);
  if (split == npos || titles.find_first_of(digits, split) != npos) {
    return false;
  }
  std::string first{trimmed(titles.substr(0, split))};
  std::erase(first, '"');
  const auto in_second = [&](const char* word) { return titles.find(word, split) != npos; };
  const auto starts_first = [&](const char* word) {
    return first == word || first == std::string{word} + " name";
  };
  return std::ranges::any_of(
             std::array{"temp", "celsius", "degree", "value", "reading", "measure", "°"}, in_second)
         || std::ranges::any_of(std::array{"station", "name", "city", "location", "place", "site"},
                                starts_first);
}

std::optional<reading> read_row(const std::string_view row, char separator) {
  if (is_empty(row)) {
    return std::nullopt;
  }
  std::string_view rest = row;
  std::string station = take_field(rest, separator);
  const std::string temperature = take_field(rest, separator);
  if (station.empty() || temperature.empty() || !is_empty(rest)) {
    throw std::invalid_argument{fmt::format("expected station{}temperature, but found {}",
                                            separator == '\t' ? "<tab>" : std::string{separator},
                                            quoted(row))};
  }
  return reading{std::move(station), read_temperature(temperature)};
}

} // namespace weather

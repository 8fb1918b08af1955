#include "fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace weather {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::ptrdiff_t max_whole_digits = 6;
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

bool take(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

/// True for a minus, as typed or as a word processor replaces it.
bool take_sign(std::string_view& text) {
  return !take(text, "+") && (take(text, "-") || take(text, "\u2212"));
}

std::string take_digits(std::string_view& text) {
  std::string found{text.substr(0, text.find_first_not_of(digits))};
  text.remove_prefix(found.size());
  return found;
}

fixed read_temperature(const std::string_view text) {
  std::string_view rest = text;
  const bool negative = take_sign(rest);
  std::string number = take_digits(rest);
  std::ptrdiff_t point = std::ssize(number);
  number += take(rest, ".") || take(rest, ",") ? take_digits(rest) : "";
  const bool scaled = take(rest, "e") || take(rest, "E");
  const bool scaled_down = scaled && take_sign(rest);
  const std::string exponent = scaled ? take_digits(rest) : "0";
  if (number.empty() || exponent.empty() || exponent.size() > 3 || !rest.empty()) {
    throw std::invalid_argument{quoted(text) + " is not a temperature"};
  }
  point += (scaled_down ? -1 : 1) * std::stoi(exponent);
  const std::size_t zeros = std::min(number.find_first_not_of('0'), number.size());
  point -= static_cast<std::ptrdiff_t>(zeros);
  number.erase(0, zeros);
  number.erase(number.find_last_not_of('0') + 1);
  if (number.empty()) {
    return 0;
  }
  const std::ptrdiff_t places = point + std::ptrdiff_t{decimals};
  if (point > max_whole_digits || std::ssize(number) > places) {
    throw std::invalid_argument{
        fmt::format("{} has more than {} digits before the point or {} after it", quoted(text),
                    max_whole_digits, decimals)};
  }
  fixed value = 0;
  for (std::size_t place = 0; std::cmp_less(place, places); ++place) {
    value = 10 * value + (place < number.size() ? number[place] - '0' : 0);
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
  std::erase(titles, '"');
  const std::size_t split = titles.find(separator);
  if (split == npos) {
    return false;
  }
  const std::string_view first = trimmed(std::string_view{titles}.substr(0, split));
  const std::string_view second = trimmed(std::string_view{titles}.substr(split + 1));
  const auto is_first = [&](const char* word) {
    return first == word || first == std::string{word} + " name";
  };
  const auto starts_second = [&](const char* word) { return second.starts_with(word); };
  const auto in_second = [&](const char* word) { return second.find(word) != npos; };
  using std::ranges::any_of;
  return second.starts_with("temp")
         || (second.find_first_of(digits) == npos
             && (any_of(std::array{"station", "name", "city", "location", "place", "site"},
                        is_first)
                 || any_of(std::array{"degree", "value", "reading", "measure"}, starts_second)
                 || any_of(std::array{"temp", "celsius", "°"}, in_second)));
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

#include "table.hpp"

#include "weir/observe/detail/text.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace weir::tool {
namespace {

/// Characters, which is columns for all but the wide ones.
std::size_t width_of(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

} // namespace

bool output_is_terminal() {
  return ::isatty(STDOUT_FILENO) == 1;
}

cell::cell(std::string content, tone shade)
    : text{detail::printable(content, 2000)}, colour{shade} {
}

std::string cell::shown() const {
  static constexpr std::array codes{0, 2, 1, 32, 33, 31};
  static const char* const refusal = std::getenv("NO_COLOR");
  static const bool coloured = output_is_terminal() && (refusal == nullptr || *refusal == '\0');
  return coloured && colour != tone::plain && !text.empty()
             ? fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(colour)), text)
             : text;
}

table::table(const std::vector<std::string>& headings) {
  for (const std::string& each : headings) {
    rows_.resize(1);
    to_right_.push_back(each.starts_with('>'));
    rows_.front().emplace_back(each.substr(to_right_.back() ? 1 : 0), tone::faint);
  }
}

std::string table::text() const {
  std::vector<std::size_t> widths;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(row[column].text));
    }
  }
  std::string lines;
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string gap(widths[column] - width_of(row[column].text), ' ');
      const bool right = column < to_right_.size() && to_right_[column];
      lines += (right ? gap + row[column].shown() : row[column].shown() + gap) + "  ";
    }
    lines.erase(lines.find_last_not_of(' ') + 1).push_back('\n');
  }
  return lines;
}

std::string brief(double number) {
  std::string_view units = " kMG";
  for (; number >= 999.5 && units.size() > 1; units.remove_prefix(1)) {
    number /= 1000;
  }
  return fmt::format("{:.3g}{}", number, units.substr(0, units.front() == ' ' ? 0 : 1));
}

std::string gauge(double share) {
  std::string bar;
  for (int tenth = 0; tenth < 10; ++tenth) {
    bar += tenth < std::round(share * 10) ? "█" : "░";
  }
  return fmt::format("{} {:3.0f}%", bar, share * 100);
}

} // namespace weir::tool

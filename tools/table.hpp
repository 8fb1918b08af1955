#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weir::tool {

enum class tone : std::uint8_t { plain, faint, strong, good, warning, bad };

struct cell {
  cell(std::string content, tone shade = tone::plain);
  cell(const char* content, tone shade = tone::plain) : cell{std::string{content}, shade} {}

  /// In colour only on a terminal, and unless `NO_COLOR` is set.
  [[nodiscard]] std::string shown() const;

  std::string text;
  tone colour;
};

/// Columns that line up. A heading that begins with `>` is of a column set to the right.
class table {
public:
  explicit table(const std::vector<std::string>& headings = {});

  void add(std::vector<cell> row) { rows_.push_back(std::move(row)); }
  [[nodiscard]] std::string text() const;

private:
  std::vector<bool> to_right_;
  std::vector<std::vector<cell>> rows_;
};

bool output_is_terminal();

/// In three figures, as in `12.3k`.
std::string brief(double number);

/// A share of 1, as in `████░░░░░░  42%`.
std::string gauge(double share);

} // namespace weir::tool

#pragma once

#include "stations.hpp"

#include <optional>

// Rows as people and spreadsheets write them.
namespace weather {

/// The separator that a file's first row implies, or 0 if the row is empty.
char separator_of(std::string_view row);

/// True for a row of column titles.
bool is_header(std::string_view row, char separator);

struct reading {
  std::string station;
  fixed temperature;
};

/// Gives nothing for an empty row. Throws `std::invalid_argument` to say what is wrong.
std::optional<reading> read_row(std::string_view row, char separator);

} // namespace weather

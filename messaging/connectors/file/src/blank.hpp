#pragma once

#include <string_view>

namespace weir::messaging::detail {

inline bool is_blank(std::string_view line) noexcept {
  return line.find_first_not_of(" \t") == std::string_view::npos;
}

} // namespace weir::messaging::detail

#pragma once

#include "weir/connectors/file.hpp"

namespace weir::messaging::detail {

source<record_batch> read_lines(line_file file, on_ready ready);
sink<record_batch> append_lines(line_file file, on_ready ready);

inline bool is_blank(std::string_view line) noexcept {
  return std::ranges::all_of(line, [](char each) { return each == ' ' || each == '\t'; });
}

} // namespace weir::messaging::detail

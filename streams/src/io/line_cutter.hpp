#pragma once

#include "weir/streams/files.hpp"

namespace weir::detail {

/// Turns pieces of text into blocks of whole lines, as `whole_lines` describes.
class line_cutter {
public:
  explicit line_cutter(std::size_t max_line_bytes) noexcept : max_line_bytes_{max_line_bytes} {}

  /// The lines that `piece` completes, which may be none. A line that is too long ends the block,
  /// and sets `failure`.
  text_block add(std::string piece);

  /// The last line, if it had no end.
  text_block finish();

  [[nodiscard]] std::uint64_t next_line() const noexcept { return next_line_; }
  [[nodiscard]] const std::optional<error>& failure() const noexcept { return failure_; }

private:
  bool skip_byte_order_mark(std::string& piece);
  void unify_line_ends(std::string& piece) noexcept;
  [[nodiscard]] std::size_t find_long_line(std::string_view text) const noexcept;

  std::size_t max_line_bytes_;
  std::string partial_;
  std::uint64_t next_line_ = 1;
  bool at_start_ = true;
  bool after_return_ = false;
  std::optional<error> failure_;
};

} // namespace weir::detail

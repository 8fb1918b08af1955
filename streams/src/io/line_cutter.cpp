#include "line_cutter.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

// Counting in bytes lets the compiler use every lane of a vector, which std::count does not.
std::uint64_t count_lines(std::string_view text) noexcept {
  constexpr std::size_t stride = 224;
  std::uint64_t total = 0;
  for (; text.size() >= stride; text.remove_prefix(stride)) {
    std::uint8_t count = 0;
    for (std::size_t each = 0; each < stride; ++each) {
      count = static_cast<std::uint8_t>(count + (text[each] == '\n' ? 1 : 0));
    }
    total += count;
  }
  return total + static_cast<std::uint64_t>(std::ranges::count(text, '\n'));
}

} // namespace

text_block line_cutter::add(std::string piece) {
  if (at_start_ && !skip_byte_order_mark(piece)) {
    return {next_line_, {}};
  }
  unify_line_ends(piece);
  const std::size_t whole = piece.rfind('\n') + 1;
  if (whole == 0) {
    partial_ += piece;
    piece.clear();
  } else {
    std::string rest = piece.substr(whole);
    piece.resize(whole);
    piece.insert(0, std::exchange(partial_, std::move(rest)));
  }
  const std::size_t long_line = find_long_line(piece);
  piece.resize(std::min(long_line, piece.size()));
  const std::uint64_t first_line = std::exchange(next_line_, next_line_ + count_lines(piece));
  if (long_line != std::string::npos || partial_.size() > max_line_bytes_) {
    failure_.emplace(errc::limit_exceeded, fmt::format("line {}: longer than the limit of {} bytes",
                                                       next_line_, max_line_bytes_));
  }
  return {first_line, std::move(piece)};
}

text_block line_cutter::finish() {
  std::string last = std::exchange(partial_, {});
  at_start_ = false;
  text_block block = add(std::move(last));
  if (!partial_.empty() && !failure_) {
    block.text += std::exchange(partial_, {}) + '\n';
  }
  return block;
}

// Returns false while there is too little text to tell.
bool line_cutter::skip_byte_order_mark(std::string& piece) {
  constexpr std::string_view utf8 = "\xef\xbb\xbf";
  piece.insert(0, std::exchange(partial_, {}));
  if (piece.starts_with("\xff\xfe") || piece.starts_with("\xfe\xff")) {
    failure_.emplace(errc::bad_input, "line 1: the text is UTF-16; save it as UTF-8");
    return false;
  }
  if ((piece.size() < utf8.size() && utf8.starts_with(piece)) || piece == "\xff"
      || piece == "\xfe") {
    partial_ = std::move(piece);
    return false;
  }
  piece.erase(0, piece.starts_with(utf8) ? utf8.size() : 0);
  at_start_ = false;
  return true;
}

void line_cutter::unify_line_ends(std::string& piece) noexcept {
  if (!after_return_ && piece.find('\r') == std::string::npos) {
    return;
  }
  char* const begin = piece.data();
  char* end = begin;
  bool after_return = after_return_;
  for (const char each : std::string_view{piece}) {
    *end = each == '\r' ? '\n' : each;
    end += each == '\n' && after_return ? 0 : 1;
    after_return = each == '\r';
  }
  after_return_ = after_return;
  piece.resize(static_cast<std::size_t>(end - begin));
}

// Leaps a whole limit at a time, so it reads almost none of a text with short lines.
std::size_t line_cutter::find_long_line(std::string_view text) const noexcept {
  for (std::size_t start = 0; text.size() - start > max_line_bytes_;) {
    const std::size_t last_end = text.substr(start, max_line_bytes_ + 1).rfind('\n');
    if (last_end == std::string_view::npos) {
      return start;
    }
    start += last_end + 1;
  }
  return std::string_view::npos;
}

} // namespace weir::detail

#include "rows.hpp"

#include "fields.hpp"

#include <fmt/core.h>

#include <bit>

namespace weather {
namespace {

static_assert(std::endian::native == std::endian::little);

/// How far `read_plain_row` may look past the start of a row.
constexpr std::ptrdiff_t lookahead = 128;

std::uint64_t load(const char* text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

/// The top bit of each byte of `word` that is `wanted`; exact up to the first.
std::uint64_t bytes_equal(std::uint64_t word, char wanted) {
  constexpr std::uint64_t ones = 0x0101010101010101U;
  const std::uint64_t difference = word ^ (ones * static_cast<unsigned char>(wanted));
  return (difference - ones) & ~difference & (ones << 7U);
}

/// Reads a row of the commonest form, `name;-12.3`, eight bytes at a time and with hardly a branch.
/// Returns the next row, or null to leave this one to `read_row`.
const char* read_plain_row(const char* row, char separator, station_table& stations) {
  const auto name_ends = [&](const char* at) {
    return bytes_equal(load(at), separator) | bytes_equal(load(at), '\n');
  };
  const char* end = row;
  for (int skipped = 16; skipped == 16; end += skipped) {
    if (end - row > lookahead - 32) [[unlikely]] {
      return nullptr;
    }
    const int first = std::countr_zero(name_ends(end)) / 8;
    skipped = first + (-(first / 8) & std::countr_zero(name_ends(end + 8)) / 8);
  }
  const bool negative = end[1] == '-';
  const char* number = end + 1 + int{negative};
  const bool short_number = number[1] < '0';
  // As "dd.d\n", less the characters expected, so that only the three digits' values are left.
  const std::uint64_t shape =
      (load(number) << (8 * int{short_number}) | ('0' * std::uint64_t{short_number}))
      ^ 0x0a302e3030U;
  const std::uint64_t stray =
      (shape | (shape + 0x06000606U)) & (separator == ',' ? 0xfff0fff0f0U : 0xfff0fdf0f0U);
  if (stray != 0 || *end != separator || end == row || static_cast<unsigned char>(*row) <= '"'
      || static_cast<unsigned char>(end[-1]) <= ' ') [[unlikely]] {
    return nullptr;
  }
  const auto tenths = static_cast<std::int64_t>((shape & 0xfU) * 100 + (shape >> 8U & 0xfU) * 10
                                                + (shape >> 24U & 0xfU));
  const fixed value = tenth * ((tenths ^ -std::int64_t{negative}) + int{negative});
  stations[station_key::padded({row, end})].add({value, value, value, 1});
  return number + 5 - int{short_number};
}

} // namespace

Block block_maker::operator()(weir::text_block text) {
  for (std::size_t start = 0; separator_ == 0 && start < text.text.size();) {
    const std::string_view row =
        std::string_view{text.text}.substr(start, text.text.find('\n', start) - start);
    separator_ = separator_of(row);
    if (separator_ != 0 && is_header(row, separator_)) {
      text.text.erase(start, row.size());
    }
    start += row.size() + 1;
  }
  Block block;
  block.set_first_line(text.first_line);
  block.set_separator(static_cast<unsigned char>(separator_));
  block.set_rows(std::move(text.text));
  return block;
}

Summary summarise(const Block& block, station_table& scratch) {
  Summary summary;
  const auto separator = static_cast<char>(block.separator());
  const char* const end = block.rows().data() + block.rows().size();
  std::uint64_t line = block.first_line();
  try {
    for (const char* row = block.rows().data(); row < end; ++line) {
      if (const char* next = end - row >= lookahead ? read_plain_row(row, separator, scratch)
                                                    : nullptr) [[likely]] {
        row = next;
        continue;
      }
      const std::string_view text{row, std::find(row, end, '\n')};
      if (const auto found = read_row(text, separator)) {
        scratch[station_key::of(found->station)].add(
            {found->temperature, found->temperature, found->temperature, 1});
      }
      row += std::min<std::size_t>(text.size() + 1, static_cast<std::size_t>(end - row));
    }
  } catch (const std::invalid_argument& problem) {
    summary.set_problem(fmt::format("line {}: {}", line, problem.what()));
  }
  scratch.move_to(summary);
  return summary;
}

} // namespace weather

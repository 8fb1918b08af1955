#include "keys.hpp"

#include <fmt/core.h>

namespace weir::detail::keys {
namespace {

/// The bytes in the character that begins `text`, or 0. The ranges are those of RFC 3629.
std::size_t character_length(std::string_view text) {
  const auto within = [text](std::size_t index, unsigned low, unsigned high) {
    const unsigned byte = index < text.size() ? static_cast<unsigned char>(text[index]) : 0U;
    return byte >= low && byte <= high;
  };
  const auto lead = static_cast<unsigned char>(text.front());
  if (!within(0, 0xc2, 0xf4)) {
    return lead < 0x80 ? 1 : 0;
  }
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  const unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  const bool whole = within(1, low, high) && (length < 3 || within(2, 0x80, 0xbf))
                     && (length < 4 || within(3, 0x80, 0xbf));
  return whole ? length : 0;
}

} // namespace

void expect_text(std::string_view name) {
  for (std::size_t place = 0; place < name.size();) {
    const std::size_t length = character_length(name.substr(place));
    if (length == 0) {
      throw error{errc::invalid_argument,
                  fmt::format("\"{}\\x{:02x}{}\" cannot be a name in a cluster: it is not UTF-8",
                              name.substr(0, place), static_cast<unsigned char>(name[place]),
                              place + 1 < name.size() ? "..." : "")};
    }
    place += length;
  }
}

std::string folder(const std::string& kind, const std::string& name) {
  constexpr std::size_t longest = 200;
  if (name.empty() || name.size() > longest || name.find('/') != std::string::npos) {
    throw error{
        errc::invalid_argument,
        fmt::format("\"{}\" cannot be a name in a cluster: names have 1 to {} bytes and no /",
                    name.substr(0, longest), longest)};
  }
  expect_text(name);
  return kind + name + '/';
}

} // namespace weir::detail::keys

#include "weir/observe/detail/text.hpp"

#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>

namespace weir::detail {
namespace {

/// The bytes in the printable character that begins `text`, or 0. The ranges are those of RFC 3629,
/// less the C0 and C1 controls.
std::size_t printable_length(std::string_view text) {
  const auto within = [text](std::size_t index, unsigned low, unsigned high) {
    const unsigned byte = index < text.size() ? static_cast<unsigned char>(text[index]) : 0U;
    return byte >= low && byte <= high;
  };
  const auto lead = static_cast<unsigned char>(text.front());
  if (!within(0, 0xc2, 0xf4)) {
    return within(0, 0x20, 0x7e) ? 1 : 0;
  }
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  const unsigned low = lead == 0xc2 || lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  const bool whole = within(1, low, high) && (length < 3 || within(2, 0x80, 0xbf))
                     && (length < 4 || within(3, 0x80, 0xbf));
  return whole ? length : 0;
}

} // namespace

std::string printable(std::string_view text, std::size_t max_bytes) {
  std::string shown;
  while (!text.empty() && shown.size() < max_bytes) {
    const std::size_t length = printable_length(text);
    shown += length > 0 ? std::string{text.substr(0, length)}
                        : fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text.empty() ? shown : shown + "…";
}

std::string printable_name(std::string_view name) {
  std::string shown = printable(name);
  for (const std::string_view noise : {"(anonymous namespace)::", "{anonymous}::"}) {
    for (std::size_t place = 0; (place = shown.find(noise, place)) != std::string::npos;) {
      shown.erase(place, noise.size());
    }
  }
  return shown;
}

std::string to_json(const google::protobuf::Message& message, bool with_defaults) {
  google::protobuf::util::JsonPrintOptions style;
  style.preserve_proto_field_names = true;
  style.always_print_primitive_fields = with_defaults;
  std::string json;
  if (const auto status = google::protobuf::util::MessageToJsonString(message, &json, style);
      !status.ok()) {
    throw std::runtime_error{fmt::format("a {} cannot be shown as JSON: {}", message.GetTypeName(),
                                         std::string{status.message()})};
  }
  return json;
}

} // namespace weir::detail

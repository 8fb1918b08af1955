#pragma once

#include "weir/remote/detail/outgoing.hpp"

namespace weir::detail {

/// What a channel may have on the way beyond its grants, as node.proto says.
inline constexpr amount channel_window{.elements = 8192, .bytes = std::uint64_t{1024} * 1024};

/// The messages that a grant may add to that, for a channel that is busy.
inline constexpr std::uint64_t max_advance = 3 * channel_window.elements;

/// A `v1::Item` that points into memory held elsewhere.
struct item {
  static item read(std::string_view bytes) {
    item found;
    for_each_field(bytes, [&found](int field, std::uint64_t number, std::string_view content) {
      switch (field) {
      case v1::Item::kChannelFieldNumber:
        found.channel = number;
        break;
      case v1::Item::kTypeFieldNumber:
        found.type = number;
        break;
      case v1::Item::kAskFieldNumber:
        found.ask = number;
        break;
      case v1::Item::kTimeoutMicrosecondsFieldNumber:
        found.timeout_microseconds = number;
        break;
      case v1::Item::kControlFieldNumber:
        found.is_control = true;
        found.content = content;
        break;
      case v1::Item::kPayloadFieldNumber:
        found.content = found.is_control ? found.content : content;
        break;
      case v1::Item::kTraceFieldNumber:
        found.trace = content;
        break;
      default:
        break;
      }
    });
    return found;
  }

  /// Appends it as one of a `v1::LinkFrame`'s items.
  void write(std::string& frame) const {
    std::array<std::uint8_t, 6 * max_field_header_bytes>
        buffer; // NOLINT: written before it is read.
    std::uint8_t* const begin = buffer.data() + max_field_header_bytes;
    std::uint8_t* end = begin;
    const auto put = [&end](int field, std::uint64_t number) {
      end = number == 0 ? end : write_number(end, field, number);
    };
    put(v1::Item::kChannelFieldNumber, channel);
    put(v1::Item::kTypeFieldNumber, type);
    put(v1::Item::kAskFieldNumber, ask);
    put(v1::Item::kTimeoutMicrosecondsFieldNumber, timeout_microseconds);
    end = write_length(
        end, is_control ? int{v1::Item::kControlFieldNumber} : int{v1::Item::kPayloadFieldNumber},
        content.size());
    append_item(frame, v1::LinkFrame::kItemsFieldNumber, begin, end, content,
                v1::Item::kTraceFieldNumber, trace);
  }

  std::uint64_t channel = 0;
  std::uint64_t type = 0;
  std::uint64_t ask = 0;
  std::uint64_t timeout_microseconds = 0;
  bool is_control = false;
  std::string_view content{};
  std::string_view trace{};
};

/// Visits the items of up to `most` fields, and takes them off the front of `frame`.
template <std::invocable<const item&> Visit>
void take_items(std::string_view& frame, std::size_t most, Visit visit) {
  take_repeated<item>(frame, v1::LinkFrame::kItemsFieldNumber, most, visit);
}

} // namespace weir::detail

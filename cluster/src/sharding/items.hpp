#pragma once

#include "messages.hpp"

#include "weir/remote/detail/wire_format.hpp"

namespace weir::detail {

inline constexpr std::size_t max_id_bytes = 1024;

/// A `v1::EntityItem` that points into memory held elsewhere.
struct entity_item {
  static entity_item read(std::string_view bytes) {
    entity_item found;
    for_each_field(bytes, [&found](int field, std::uint64_t number, std::string_view content) {
      switch (field) {
      case v1::EntityItem::kEntityFieldNumber:
        if (content.size() > max_id_bytes) {
          throw_malformed();
        }
        found.entity = content;
        break;
      case v1::EntityItem::kKindFieldNumber:
        found.kind = static_cast<v1::EntityItem::Kind>(number & 0xffU);
        break;
      case v1::EntityItem::kTypeFieldNumber:
        found.type = number;
        break;
      case v1::EntityItem::kPayloadFieldNumber:
        found.payload = content;
        break;
      case v1::EntityItem::kTraceFieldNumber:
        found.trace = content;
        break;
      default:
        break;
      }
    });
    return found;
  }

  /// Appends it as one of a `v1::EntityItems`.
  void write(std::string& items) const {
    std::array<std::uint8_t, max_id_bytes + 5 * max_field_header_bytes>
        buffer; // NOLINT: written before it is read.
    std::uint8_t* const begin = buffer.data() + max_field_header_bytes;
    std::uint8_t* end = write_length(begin, v1::EntityItem::kEntityFieldNumber, entity.size());
    end = std::ranges::copy(entity, end).out;
    end = kind == v1::EntityItem::TELL ? end
                                       : write_number(end, v1::EntityItem::kKindFieldNumber,
                                                      static_cast<std::uint64_t>(kind));
    end = write_number(end, v1::EntityItem::kTypeFieldNumber, type);
    end = write_length(end, v1::EntityItem::kPayloadFieldNumber, payload.size());
    append_item(items, v1::EntityItems::kItemsFieldNumber, begin, end, payload,
                v1::EntityItem::kTraceFieldNumber, trace);
  }

  [[nodiscard]] bool is_message() const noexcept { return kind <= v1::EntityItem::ASK; }

  std::string_view entity{};
  v1::EntityItem::Kind kind = v1::EntityItem::TELL;
  std::uint64_t type = 0;
  std::string_view payload{};
  std::string_view trace{};
};

/// Visits up to `most` items, and takes them off the front of `items`.
template <std::invocable<const entity_item&> Visit>
void take_entity_items(std::string_view& items, std::size_t most, Visit visit) {
  take_repeated<entity_item>(items, v1::EntityItems::kItemsFieldNumber, most, visit);
}

template <std::invocable<const entity_item&> Visit>
void for_each_item(std::string_view items, Visit visit) {
  take_entity_items(items, SIZE_MAX, visit);
}

} // namespace weir::detail

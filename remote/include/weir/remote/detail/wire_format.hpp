#pragma once

#include "weir/actors/exit_reason.hpp"
#include "weir/remote/peer.hpp"
#include "weir/remote/transport.hpp"
#include <weir/v1/node.pb.h>

#include <google/protobuf/io/coded_stream.h>

// Frames are ordinary Protobuf. The fields that hold users' messages are written and found by hand,
// because the generated code would allocate and copy for each one.
namespace weir::detail {

using coded_output = google::protobuf::io::CodedOutputStream;

/// A tag and a varint, for field numbers below 16.
inline constexpr std::size_t max_field_header_bytes = 11;

inline std::uint8_t* write_number(std::uint8_t* out, int field, std::uint64_t value) noexcept {
  *out++ = static_cast<std::uint8_t>(field << 3);
  return coded_output::WriteVarint64ToArray(value, out);
}

/// The header of a field of `length` bytes.
inline std::uint8_t* write_length(std::uint8_t* out, int field, std::size_t length) noexcept {
  *out++ = static_cast<std::uint8_t>(field << 3 | 2);
  return coded_output::WriteVarint64ToArray(length, out);
}

/// Appends a field made of the bytes from `begin` to `end`, then `rest`, and then any `trace` as a
/// field of its own. Its header goes before `begin`, where there must be room.
inline void append_item(std::string& out, int field, std::uint8_t* begin, const std::uint8_t* end,
                        std::string_view rest, int trace_field, std::string_view trace) {
  const auto append = [&out](const std::uint8_t* from, const std::uint8_t* to,
                             std::string_view more) {
    out.append(reinterpret_cast<const char*>(from), static_cast<std::size_t>(to - from))
        .append(more);
  };
  const std::size_t length =
      static_cast<std::size_t>(end - begin) + rest.size()
      + (trace.empty() ? 0 : 1 + coded_output::VarintSize64(trace.size()) + trace.size());
  std::uint8_t* const first = begin - 1 - coded_output::VarintSize64(length);
  write_length(first, field, length);
  append(first, end, rest);
  if (!trace.empty()) [[unlikely]] {
    append(begin, write_length(begin, trace_field, trace.size()), trace);
  }
}

[[noreturn]] void throw_malformed();

/// Takes a varint off the front of `bytes`.
inline std::uint64_t take_number(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) [[likely]] {
      return number;
    }
  }
  throw_malformed();
}

/// Takes one field off the front of `message`. If it is a varint or is length-delimited, this calls
/// `visit(field, number, bytes)`.
template <class Visit>
void take_field(std::string_view& message, Visit&& visit) {
  const std::uint64_t tag = take_number(message);
  const std::uint64_t kind = tag & 7U;
  const std::uint64_t number = kind == 0 ? take_number(message) : 0;
  const std::uint64_t length = kind == 2   ? take_number(message)
                               : kind == 0 ? 0
                               : kind == 1 ? 8
                               : kind == 5 ? 4
                                           : UINT64_MAX;
  if (tag < 8 || tag > UINT32_MAX || length > message.size()) {
    throw_malformed();
  }
  const std::string_view content = message.substr(0, length);
  message.remove_prefix(length);
  if (kind == 0 || kind == 2) {
    visit(static_cast<int>(tag >> 3U), number, content);
  }
}

template <class Visit>
void for_each_field(std::string_view message, Visit visit) {
  while (!message.empty()) {
    take_field(message, visit);
  }
}

/// Takes up to `most` fields off the front of `message`, and visits those numbered `repeated`.
template <class Item, std::invocable<const Item&> Visit>
void take_repeated(std::string_view& message, int repeated, std::size_t most, Visit visit) {
  for (; most > 0 && !message.empty(); --most) {
    take_field(message, [&](int field, std::uint64_t /*number*/, std::string_view content) {
      if (field == repeated) {
        visit(Item::read(content));
      }
    });
  }
}

inline bool parse(proto& into, std::string_view bytes) {
  return into.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

/// For Weir's own messages, which a peer that keeps to the protocol always gets right.
template <wire_message Message>
Message parsed(std::string_view bytes) {
  Message message;
  if (!parse(message, bytes)) {
    throw_malformed();
  }
  return message;
}

inline wire::frame frame_of(const proto& message) {
  return std::make_shared<const std::string>(message.SerializeAsString());
}

error unreadable(const proto& type);
error too_large(const proto& message, std::size_t bytes, std::size_t limit);

void to_wire(const any_argument& argument, google::protobuf::Any& into);
std::string_view type_in(const google::protobuf::Any& packed) noexcept;

void to_wire(const error& failure, const std::string& this_node, v1::Failure& into);
error from_wire(const v1::Failure& failure);

void to_wire(const exit_reason& reason, const std::string& this_node, v1::Exit& into);
exit_reason from_wire(const v1::Exit& reason);

} // namespace weir::detail

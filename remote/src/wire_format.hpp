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

[[noreturn]] void throw_malformed();

/// Calls `visit(field, number, bytes)` for each varint or length-delimited field of a message.
template <class Visit>
void for_each_field(std::string_view message, Visit visit) {
  google::protobuf::io::CodedInputStream in{reinterpret_cast<const std::uint8_t*>(message.data()),
                                            static_cast<int>(message.size())};
  while (!in.ExpectAtEnd()) {
    const std::uint32_t tag = in.ReadTag();
    const std::uint32_t kind = tag & 7U;
    const int field = static_cast<int>(tag >> 3U);
    std::uint64_t number = 0;
    if (field == 0 || ((kind == 0 || kind == 2) && !in.ReadVarint64(&number))) {
      throw_malformed();
    }
    const auto at = static_cast<std::size_t>(in.CurrentPosition());
    const std::uint64_t length = kind == 0   ? 0
                                 : kind == 1 ? 8
                                 : kind == 2 ? number
                                 : kind == 5 ? 4
                                             : UINT64_MAX;
    if (length > message.size() - at) {
      throw_malformed();
    }
    in.Skip(static_cast<int>(length));
    if (kind == 0 || kind == 2) {
      visit(field, kind == 0 ? number : 0, std::string_view{message.data() + at, length});
    }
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

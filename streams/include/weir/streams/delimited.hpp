#pragma once

#include "weir/streams/frames.hpp"
#include "weir/streams/steps.hpp"

// Protobuf messages, each after its length as a varint: what Java's `writeDelimitedTo` and C++'s
// `SerializeDelimitedToOstream` write.
namespace weir {

/// What is used of a generated Protobuf class, so that only its users link Protobuf.
template <class T>
concept delimitable = std::default_initializable<T> && requires(T& message, std::string& bytes) {
  { message.ParseFromString(bytes) } -> std::same_as<bool>;
  { std::as_const(message).SerializePartialToString(&bytes) } -> std::same_as<bool>;
  { std::as_const(message).IsInitialized() } -> std::same_as<bool>;
  std::string{std::as_const(message).GetTypeName()};
};

namespace detail {

[[noreturn]] void throw_bad_message(std::uint64_t number, const std::string& type);

} // namespace detail

/// Reads bytes as messages, as `split_frames` cuts them. One that does not parse fails the stream
/// with `errc::bad_input` and its number.
template <delimitable Message>
auto parse_delimited(std::size_t max_bytes = default_max_frame_bytes) {
  return split_frames({length_prefix::varint, max_bytes})
         | map([count = std::uint64_t{0}](const std::string& frame) mutable {
             ++count;
             Message message;
             if (!message.ParseFromString(frame)) {
               detail::throw_bad_message(count, std::string{message.GetTypeName()});
             }
             return message;
           });
}

/// Writes messages as bytes. One that lacks a required field fails the stream with
/// `errc::bad_input`, and one that is too long with `errc::limit_exceeded`.
inline auto serialize_delimited(std::size_t max_bytes = default_max_frame_bytes) {
  return map([count = std::uint64_t{0}](const delimitable auto& message) mutable {
           ++count;
           std::string frame;
           if (!message.IsInitialized() || !message.SerializePartialToString(&frame)) {
             detail::throw_bad_message(count, std::string{message.GetTypeName()});
           }
           return frame;
         })
         | join_frames({length_prefix::varint, max_bytes});
}

} // namespace weir

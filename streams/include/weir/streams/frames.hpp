#pragma once

#include "weir/streams/source.hpp"

#include <string>

namespace weir {

/// The same as gRPC's limit on a message.
inline constexpr std::size_t default_max_frame_bytes = std::size_t{4} * 1024 * 1024;

/// How a frame's length, which does not count the prefix, is written before it.
enum class length_prefix : std::uint8_t {
  big_endian_16,
  big_endian_32,
  little_endian_16,
  little_endian_32,
  varint, ///< Seven bits a byte, lowest first, as in Protobuf.
};

struct frame_options {
  length_prefix prefix = length_prefix::big_endian_32;

  /// A longer frame fails the stream with `errc::limit_exceeded` and its number.
  std::size_t max_bytes = default_max_frame_bytes;
};

/// Cuts bytes into frames, and gives each without its prefix. It holds one frame and one piece of
/// input, and refuses a frame that is too long on seeing its prefix. Input that ends inside a frame
/// fails the stream with `errc::bad_input`.
flow<std::string, std::string> split_frames(frame_options options = {});

/// Puts its length before each element. One that the prefix cannot express is too long as well.
flow<std::string, std::string> join_frames(frame_options options = {});

} // namespace weir

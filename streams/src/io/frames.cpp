#include "weir/streams/frames.hpp"

#include "decoding.hpp"

#include "weir/streams/delimited.hpp"

#include <fmt/core.h>

namespace weir {
namespace {

/// How a prefix lays out its digits. A varint has up to `width`, and marks all but the last.
struct layout {
  unsigned width;
  bool big_endian = false;
  bool varint = false;

  [[nodiscard]] unsigned shift(unsigned index) const noexcept {
    return (big_endian ? width - 1 - index : index) * (varint ? 7 : 8);
  }

  [[nodiscard]] std::uint64_t longest() const noexcept {
    return (std::uint64_t{1} << (width * (varint ? 7 : 8))) - 1;
  }
};

layout layout_of(length_prefix prefix) noexcept {
  switch (prefix) {
  case length_prefix::big_endian_16:
    return {.width = 2, .big_endian = true};
  case length_prefix::big_endian_32:
    return {.width = 4, .big_endian = true};
  case length_prefix::little_endian_16:
    return {.width = 2};
  case length_prefix::little_endian_32:
    return {.width = 4};
  default:
    return {.width = 9, .varint = true};
  }
}

[[noreturn]] void throw_too_long(std::uint64_t number, std::uint64_t length, std::uint64_t limit) {
  throw error{errc::limit_exceeded, fmt::format("frame {}: its {} bytes are over the limit of {}",
                                                number, length, limit)};
}

class frame_decoder {
public:
  explicit frame_decoder(frame_options options) noexcept
      : layout_{layout_of(options.prefix)}, max_bytes_{options.max_bytes} {}

  bool has_next() { return (length_ || read_prefix()) && bytes_.size() - next_ >= *length_; }

  std::string take() {
    const std::size_t length = *std::exchange(length_, std::nullopt);
    ++number_;
    return bytes_.substr(std::exchange(next_, next_ + length), length);
  }

  // Memory follows the bytes that have come, and never what a prefix claims.
  void add(std::string piece) {
    if (next_ == bytes_.size()) {
      bytes_ = std::move(piece);
    } else {
      bytes_.erase(0, next_).append(piece);
    }
    next_ = 0;
  }

  void finish() const {
    if (length_) {
      throw error{errc::bad_input, fmt::format("frame {}: the input ends after {} of its {} bytes",
                                               number_, bytes_.size() - next_, *length_)};
    }
    if (next_ < bytes_.size()) {
      throw error{errc::bad_input,
                  fmt::format("frame {}: the input ends inside its length", number_)};
    }
  }

private:
  bool read_prefix() {
    std::uint64_t length = 0;
    for (unsigned index = 0; next_ + index < bytes_.size(); ++index) {
      const std::uint64_t byte = static_cast<unsigned char>(bytes_[next_ + index]);
      length |= (layout_.varint ? byte & 0x7fU : byte) << layout_.shift(index);
      if (layout_.varint ? byte < 0x80 : index + 1 == layout_.width) {
        if (length > max_bytes_) {
          throw_too_long(number_, length, max_bytes_);
        }
        next_ += index + 1;
        length_ = length;
        return true;
      }
      if (index + 1 == layout_.width) {
        throw error{errc::bad_input, fmt::format("frame {}: its length has no end", number_)};
      }
    }
    return false;
  }

  layout layout_;
  std::size_t max_bytes_;
  std::string bytes_;
  std::size_t next_ = 0;
  std::optional<std::size_t> length_; // Once the prefix has been read.
  std::uint64_t number_ = 1;
};

std::string with_prefix(const std::string& frame, layout form) {
  std::string bytes;
  bytes.reserve(form.width + frame.size());
  for (unsigned index = 0; index < form.width; ++index) {
    const std::size_t rest = frame.size() >> form.shift(index);
    const bool last = form.varint && rest < 0x80;
    bytes += static_cast<char>(form.varint && !last ? rest | 0x80U : rest);
    if (last) {
      break;
    }
  }
  bytes += frame;
  return bytes;
}

} // namespace

flow<std::string, std::string> split_frames(frame_options options) {
  return detail::decode_with(frame_decoder{options});
}

flow<std::string, std::string> join_frames(frame_options options) {
  const layout form = layout_of(options.prefix);
  return map([form, limit = std::min<std::uint64_t>(options.max_bytes, form.longest()),
              count = std::uint64_t{0}](const std::string& frame) mutable {
    ++count;
    if (frame.size() > limit) {
      throw_too_long(count, frame.size(), limit);
    }
    return with_prefix(frame, form);
  });
}

void detail::throw_bad_message(std::uint64_t number, const std::string& type) {
  throw error{errc::bad_input, fmt::format("message {}: not a valid {}", number, type)};
}

} // namespace weir

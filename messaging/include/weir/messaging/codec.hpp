#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace google::protobuf {
class Message;
} // namespace google::protobuf

namespace weir::messaging {

/// How a Protobuf payload is written. A `std::string` payload is the bytes themselves.
enum class format : std::uint8_t { binary, json };

/// A payload that can pass through a connector. Channels in memory take any copyable type.
template <class T>
concept encodable = std::same_as<T, std::string> || std::derived_from<T, google::protobuf::Message>;

/// JSON is one line, with every field under its name in the `.proto` file.
std::string encode(const google::protobuf::Message& payload, format as);

inline std::string encode(const std::string& payload, format /*as*/) {
  return payload;
}

/// Replaces what `into` held, or throws `errc::bad_input`. Unknown fields are no error, so that a
/// sender may be newer than its reader.
void decode(std::string_view bytes, format as, google::protobuf::Message& into);

inline void decode(std::string_view bytes, format /*as*/, std::string& into) {
  into.clear(); // With this, `append` is quicker than `assign`, which allows for an overlap.
  into.append(bytes);
}

} // namespace weir::messaging

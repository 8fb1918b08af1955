#pragma once

#include "weir/actors/time.hpp"

#include <google/protobuf/message.h>

namespace weir::detail {

/// Users' text, fit for a Protobuf string, a label or a terminal: control characters and bytes
/// that are not UTF-8 become `\xNN`, and what is past `max_bytes` an ellipsis.
std::string printable(std::string_view text, std::size_t max_bytes = 500);

/// As `printable`, for the name of a type or an actor, less what it says of unnamed namespaces.
std::string printable_name(std::string_view name);

std::string to_json(const google::protobuf::Message& message, bool with_defaults);

inline double seconds_in(duration length) {
  return std::chrono::duration<double>{length}.count();
}

inline double unix_seconds() {
  return seconds_in(std::chrono::system_clock::now().time_since_epoch());
}

} // namespace weir::detail

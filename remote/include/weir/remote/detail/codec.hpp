#pragma once

#include "weir/actors/detail/letter.hpp"

#include <google/protobuf/message_lite.h>

#include <array>
#include <span>

namespace weir {

/// A type that can go to another node.
template <class T>
concept wire_message = std::derived_from<T, google::protobuf::MessageLite>;

namespace detail {

using proto = google::protobuf::MessageLite;

/// The full Protobuf name of `T`, or nothing for `void`.
template <class T>
std::string wire_name() {
  static_assert(wire_message<T> || std::is_void_v<T>,
                "weir: only Protobuf messages can go to another node.");
  if constexpr (wire_message<T>) {
    return std::string{T::default_instance().GetTypeName()};
  } else {
    return {};
  }
}

/// How compiled code makes and reads the letters and replies of one signature.
struct signature_codec {
  const envelope_type* kind;
  std::string (*message_name)();
  std::string (*reply_name)();
  owned<letter> (*make_letter)();
  proto* (*message_in)(letter&);
  future_state* (*make_reply)();

  /// Makes the value if it is not there. Null if the signature has none.
  proto* (*reply_in)(future_state&);
};

template <class T>
proto* as_proto([[maybe_unused]] T& value) noexcept {
  if constexpr (wire_message<T>) {
    return &value;
  } else {
    return nullptr;
  }
}

// Any other type is left to `wire_name`, so that it gives only one error.
template <class Message>
owned<letter> empty_letter() {
  if constexpr (wire_message<Message>) {
    return owned<letter>{new letter_of<Message>{std::in_place}};
  } else {
    return nullptr;
  }
}

template <class Signature, class Message = message_of<Signature>, class Reply = reply_of<Signature>>
inline constexpr signature_codec codec_for{
    .kind = &letter_of<Message>::kind,
    .message_name = &wire_name<Message>,
    .reply_name = &wire_name<Reply>,
    .make_letter = &empty_letter<Message>,
    .message_in =
        [](letter& sealed) { return as_proto(static_cast<letter_of<Message>&>(sealed).message); },
    .make_reply = []() -> future_state* { return new state_of<Reply>; },
    .reply_in =
        [](future_state& state) {
          auto& value = static_cast<state_of<Reply>&>(state).value;
          return as_proto(value ? *value : value.emplace());
        },
};

/// Its address is the protocol's identity.
struct protocol_codec {
  /// Where a letter of this protocol is among `signatures`.
  [[nodiscard]] std::size_t index_of(const letter& message) const noexcept {
    std::size_t index = 0;
    while (signatures[index]->kind != message.type) {
      ++index;
    }
    return index;
  }

  [[nodiscard]] const signature_codec& of(const letter& message) const noexcept {
    return *signatures[index_of(message)];
  }

  std::span<const signature_codec* const> signatures;
};

template <class... Signatures>
inline constexpr std::array<const signature_codec*, sizeof...(Signatures)> codec_list{
    &codec_for<Signatures>...};

template <class Protocol>
inline constexpr protocol_codec codec_of{};

template <class... Signatures>
inline constexpr protocol_codec codec_of<protocol<Signatures...>>{codec_list<Signatures...>};

} // namespace detail
} // namespace weir

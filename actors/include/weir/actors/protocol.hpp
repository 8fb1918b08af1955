#pragma once

#include "weir/actors/detail/compiler.hpp"

#include <concepts>
#include <type_traits>

namespace weir {
namespace detail {

template <class Signature>
struct signature_traits {
  static constexpr bool valid = false;
  using message = void;
  using reply = void;
};

template <class Reply, class Message>
struct signature_traits<Reply(Message)> {
  static constexpr bool valid = std::is_object_v<Message> && !std::is_reference_v<Reply>;
  using message = Message;
  using reply = Reply;
};

template <class Signature>
using message_of = typename signature_traits<Signature>::message;

template <class Signature>
using reply_of = typename signature_traits<Signature>::reply;

template <class T, class... Ts>
inline constexpr int occurrences = (0 + ... + int{std::is_same_v<T, Ts>});

template <class Message, class... Signatures>
struct find_reply : std::type_identity<void> {};

template <class Message, class First, class... Rest>
struct find_reply<Message, First, Rest...>
    : std::conditional_t<std::is_same_v<Message, message_of<First>>,
                         std::type_identity<reply_of<First>>, find_reply<Message, Rest...>> {};

} // namespace detail

/// The messages that an actor takes, each written as `reply(message)`.
template <class... Signatures>
struct protocol {
  static_assert((detail::signature_traits<Signatures>::valid && ...),
                "weir: write each entry of a protocol as reply(message), with no references.");
  static_assert(
      ((detail::occurrences<detail::message_of<Signatures>, detail::message_of<Signatures>...> == 1)
       && ...),
      "weir: a protocol may list each message type only once.");

  template <class Message>
  static constexpr bool accepts =
      detail::occurrences<Message, detail::message_of<Signatures>...> > 0;

  template <class Signature>
  static constexpr bool has = detail::occurrences<Signature, Signatures...> > 0;

  template <class Other>
  static constexpr bool within = (Other::template has<Signatures> && ...);

  template <class Message>
  using reply = typename detail::find_reply<Message, Signatures...>::type;
};

namespace detail {

template <class T>
inline constexpr bool is_protocol = false;

template <class... Signatures>
inline constexpr bool is_protocol<protocol<Signatures...>> = true;

} // namespace detail

template <class T>
concept protocol_type = detail::is_protocol<T>;

template <class Message, class Protocol>
concept accepted_by = Protocol::template accepts<Message>;

template <class Protocol, class Other>
concept subset_of = Protocol::template within<Other>;

// What is not a protocol has had its error from `ref`.
template <class Message, class Protocol>
using reply_to = typename std::conditional_t<protocol_type<Protocol>, Protocol,
                                             protocol<>>::template reply<Message>;

/// A class that names its protocol.
template <class T>
concept actor = protocol_type<typename T::protocol>;

} // namespace weir

#pragma once

#include "weir/actors/detail/type_name.hpp"
#include "weir/actors/future.hpp"
#include "weir/actors/protocol.hpp"

namespace weir::detail {

/// A user's message, with the asker's promise if it was asked.
struct letter : envelope {
  using envelope::envelope;

  promise_share reply;
};

/// The base of a message that may go unhandled unnoticed.
struct hint {};

template <class Message>
struct letter_of final : letter {
  explicit letter_of(Message&& content) : letter{kind}, message{std::move(content)} {}

  static constexpr envelope_type kind{lane::message, type_name<Message>, &destroy_as<letter_of>,
                                      nullptr, std::is_base_of_v<hint, Message>};
  Message message;
};

template <class Message>
owned<letter> seal(Message message, promise_share reply = {}) {
  owned<letter> sealed{new letter_of<Message>{std::move(message)}};
  sealed->reply = std::move(reply);
  return sealed;
}

/// Calls `visit(letter_of<Message>&, std::type_identity<Reply>)` for the letter's own signature.
template <class... Signatures, class Visitor>
void visit_letter(protocol<Signatures...> /*among*/, letter& sealed, Visitor&& visit) {
  static_cast<void>(((sealed.type == &letter_of<message_of<Signatures>>::kind
                      && (visit(static_cast<letter_of<message_of<Signatures>>&>(sealed),
                                std::type_identity<reply_of<Signatures>>{}),
                          true))
                     || ...));
}

/// The untyped halves of `ref::ask` and `ref::send`.
void ask(endpoint& target, owned<letter> question, duration timeout) noexcept;
future<> send_when_room(endpoint& target, owned<letter> message);

[[noreturn]] void throw_empty_ref();

} // namespace weir::detail

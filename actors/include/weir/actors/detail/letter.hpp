#pragma once

#include "weir/actors/detail/type_name.hpp"
#include "weir/actors/future.hpp"
#include "weir/actors/protocol.hpp"

namespace weir::detail {

struct letter;

/// Gives the letter a trace context, or none.
void set_trace(letter& message, trace_ptr trace) noexcept;

/// A user's message, with the asker's promise if it was asked.
struct letter : envelope {
  using envelope::envelope;
  ~letter() {
    if (type.traced()) [[unlikely]] {
      set_trace(*this, {});
    }
  }

  promise_share reply;
};

/// The base of a message that may go unhandled unnoticed.
struct hint {};

/// Specialised for generated classes, which cannot have that base.
template <class Message>
inline constexpr bool is_hint = std::is_base_of_v<hint, Message>;

/// A letter of a type that can come from another node. The others are spared the extra word.
struct wire_letter : letter {
  using letter::letter;

  const std::string* caller = nullptr; // Null if it was sent from this process. Never freed.
};

template <class Message>
inline constexpr bool is_wire_type = requires(const Message& message) { message.ByteSizeLong(); };

template <class Message>
using letter_base = std::conditional_t<is_wire_type<Message>, wire_letter, letter>;

template <class Message>
struct letter_of final : letter_base<Message> {
  explicit letter_of(Message&& content) : letter_base<Message>{kind}, message(std::move(content)) {}
  explicit letter_of(const Message& content) : letter_base<Message>{kind}, message(content) {}
  explicit letter_of(std::in_place_t /*empty*/)
    requires is_wire_type<Message>
      : letter_base<Message>{kind} {}

  static constexpr envelope_type kind{lane::message, type_name<Message>, &destroy_as<letter_of>,
                                      nullptr,       is_hint<Message>,   is_wire_type<Message>};
  Message message;
};

/// The `caller` of the message that the running actor is handling.
const std::string* caller_in_hand() noexcept;

/// For a letter that stands for the one being handled.
inline void inherit_caller(letter& resealed) noexcept {
  if (resealed.type->is_wire) {
    static_cast<wire_letter&>(resealed).caller = caller_in_hand();
  }
}

template <class Message>
owned<letter> seal(Message&& message, promise_share reply = {}) {
  using value = std::remove_cvref_t<Message>;
  owned<letter> sealed{new letter_of<value>{std::forward<Message>(message)}};
  sealed->reply = std::move(reply);
  if (!is_hint<value> && active_trace != nullptr) [[unlikely]] {
    set_trace(*sealed, trace_ptr{active_trace});
  }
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

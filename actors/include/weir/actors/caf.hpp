#pragma once

#include "weir/actors/system.hpp"

#include <caf/actor.hpp>
#include <caf/actor_system.hpp>
#include <caf/mailbox_element.hpp>
#include <caf/make_message.hpp>
#include <caf/message.hpp>

// Working with native CAF actors. A message or reply that crosses over must be a type that CAF
// can send: a built-in one, one with `inspect`, or one under CAF_ALLOW_UNSAFE_MESSAGE_TYPE.
namespace weir {
namespace detail {

template <class T>
bool holds_one(const caf::type_erased_tuple& content) {
  return content.size() == 1 && content.match_element<T>(0);
}

/// A question from a native actor, and the means to turn its answer into a CAF message.
struct native_question {
  owned<letter> message;
  future_share reply;
  caf::message (*wrap_reply)(future_state& reply) = nullptr;
};

template <class Reply, class Message>
native_question translate_as(caf::type_erased_tuple& content, std::type_identity<Reply(Message)>) {
  if (!holds_one<Message>(content)) {
    return {};
  }
  auto [reply, answer] = make_promise<Reply>();
  return {seal(content.move_if_unshared<Message>(0), std::move(reply).share()),
          std::move(answer).share(), []([[maybe_unused]] future_state& state) {
            if constexpr (std::is_void_v<Reply>) {
              return caf::message{};
            } else {
              return caf::make_message(std::move(*static_cast<state_of<Reply>&>(state).value));
            }
          }};
}

template <class... Signatures>
native_question translate([[maybe_unused]] caf::type_erased_tuple& content,
                          protocol<Signatures...> /*among*/) {
  native_question found;
  static_cast<void>(
      ((found = translate_as(content, std::type_identity<Signatures>{})).message || ...));
  return found;
}

using native_translator = native_question (*)(caf::type_erased_tuple& content);

/// A letter for a native actor, and the means to complete its promise from the response.
struct native_request {
  caf::message content;
  bool (*complete)(promise_share& reply, caf::type_erased_tuple& response) = nullptr;
};

template <class Protocol>
native_request untranslate(letter& sealed) {
  native_request request;
  visit_letter(Protocol{}, sealed, [&]<class Reply>(auto& question, std::type_identity<Reply>) {
    request.content = caf::make_message(std::move(question.message));
    request.complete = [](promise_share& reply, [[maybe_unused]] caf::type_erased_tuple& response) {
      if constexpr (std::is_void_v<Reply>) {
        promise<void>{std::move(reply)}.set();
      } else if (holds_one<Reply>(response)) {
        promise<Reply>{std::move(reply)}.set(response.move_if_unshared<Reply>(0));
      }
      return !reply;
    };
  });
  return request;
}

caf::actor expose(endpoint& actor, native_translator translator);
endpoint_ptr wrap(context& ctx, caf::actor native, native_request (*untranslator)(letter&));

} // namespace detail

/// A system that lives in `host` and runs on its workers. Destroy it, and every ref that came from
/// `from_caf`, before `host`.
system inside(caf::actor_system& host, const system_options& options = {});

/// The CAF system that this actor lives in, for spawning native actors beside it.
caf::actor_system& caf_system(context& ctx) noexcept;

/// The CAF handle of a local actor. Native actors can send it the messages of `Protocol`, request
/// from it, monitor it and link to it. Anything else that they send is a dead letter.
template <class Protocol>
caf::actor to_caf(const ref<Protocol>& actor) {
  return detail::expose(actor.endpoint(), [](caf::type_erased_tuple& content) {
    return detail::translate(content, Protocol{});
  });
}

/// A ref to a native actor, which the caller says speaks `Protocol`. CAF's mailboxes have no
/// capacity, so `send` never waits.
template <protocol_type Protocol>
ref<Protocol> from_caf(context& ctx, caf::actor native) {
  return ref<Protocol>{detail::wrap(ctx, std::move(native), &detail::untranslate<Protocol>)};
}

} // namespace weir

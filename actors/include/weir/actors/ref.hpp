#pragma once

#include "weir/actors/detail/letter.hpp"

#include <functional>

namespace weir {

/// How long an `ask` waits unless told otherwise: the same as OTP's `gen_server:call`.
inline constexpr duration default_ask_timeout = std::chrono::seconds{5};

/// The address of an actor that speaks `Protocol`. It is cheap to copy, any thread may use it, and
/// it stays valid across restarts. Messages from one sender arrive in the order they were sent.
template <class Protocol>
class ref {
  static_assert(protocol_type<Protocol>,
                "weir: a ref takes a protocol, as in ref<my_actor::protocol>.");

public:
  using protocol = Protocol;

  /// An empty ref. Using it throws `errc::invalid_argument`.
  ref() = default;

  explicit ref(detail::endpoint_ptr target) noexcept : target_{std::move(target)} {}

  /// A ref converts to a ref of any subset of its protocol.
  template <class Wider>
  ref(ref<Wider> other) noexcept : target_{std::move(other.target_)} {
    static_assert(subset_of<Protocol, Wider>,
                  "weir: a ref converts only to a ref of a subset of its protocol.");
  }

  /// Sends `message` without waiting. Unless the actor chose an overflow policy, it is never
  /// dropped. If the actor has stopped, it becomes a dead letter.
  template <class Message>
  void tell(Message message) const {
    endpoint().tell(seal(std::move(message)));
  }

  /// Sends `message` unless the mailbox is full or the actor has stopped. On false, a message
  /// passed with `std::move` is still the caller's.
  template <class Message>
  [[nodiscard]] bool try_tell(Message&& message) const {
    using value = std::remove_cvref_t<Message>;
    auto sealed = seal(std::forward<Message>(message));
    if (endpoint().try_tell(sealed)) {
      return true;
    }
    if constexpr (std::is_same_v<Message, value> && std::is_move_assignable_v<value>) {
      message = std::move(static_cast<detail::letter_of<value>&>(*sealed).message);
    }
    return false;
  }

  /// Sends `message` once the mailbox has room, in order with this sender's earlier messages.
  /// While it waits, a later `tell` or `ask` passes it, but no `send` or `try_tell` does.
  /// Cancelling the wait leaves it unsent. Fails with `errc::stopped` if the actor stops first.
  template <class Message>
  future<> send(Message message) const {
    auto sealed = seal(std::move(message));
    if (endpoint().try_tell(sealed)) {
      return future<>{nullptr};
    }
    return detail::send_when_room(*target_, std::move(sealed));
  }

  /// Sends `message` now, and gives its reply or an error by the deadline. A reply that comes
  /// after the deadline, or after the future was dropped, is a dead letter.
  template <class Message>
  future<reply_to<Message, Protocol>> ask(Message message,
                                          duration timeout = default_ask_timeout) const {
    auto [reply, answer] = make_promise<reply_to<Message, Protocol>>();
    detail::ask(endpoint(), seal(std::move(message), std::move(reply).share()), timeout);
    return std::move(answer);
  }

  /// As `ask`, giving a `result` instead of throwing.
  template <class Message>
  try_future<reply_to<Message, Protocol>> try_ask(Message message,
                                                  duration timeout = default_ask_timeout) const {
    return ask(std::move(message), timeout).as_result();
  }

  /// Passes a question on. This actor's answer goes straight to the first asker.
  template <class Message>
  void forward(Message message, promise<reply_to<Message, Protocol>> reply) const {
    endpoint().tell(seal(std::move(message), std::move(reply).share()));
  }

  /// Stops the actor ahead of its backlog, interrupting a handler that awaits.
  void stop(exit_reason reason = {}) const {
    endpoint().stop(std::move(reason), detail::stop_mode::now);
  }

  /// Stops the actor once it has handled the messages that it has now.
  void drain(exit_reason reason = {}) const {
    endpoint().stop(std::move(reason), detail::stop_mode::drain);
  }

  /// As `stop`, but skips or interrupts `on_stop`, here and in every descendant.
  void kill() const {
    endpoint().stop(error{errc::interrupted, "killed"}, detail::stop_mode::kill);
  }

  /// Gives the reason once the actor has stopped. A restart is not a stop.
  future<exit_reason> stopped() const {
    auto [watcher, reason] = detail::make_promise_at<exit_reason>(endpoint());
    target_->watch(std::move(watcher));
    return std::move(reason);
  }

  /// The actor's name under its ancestors' names, or its type and a number if it has none.
  [[nodiscard]] std::string path() const { return endpoint().path(); }

  explicit operator bool() const noexcept { return static_cast<bool>(target_); }

  template <class Other>
  bool operator==(const ref<Other>& other) const noexcept {
    return target_ == other.target_;
  }

  /// For code that implements a kind of ref.
  [[nodiscard]] detail::endpoint& endpoint() const {
    if (!target_) [[unlikely]] {
      detail::throw_empty_ref();
    }
    return *target_;
  }

private:
  template <class>
  friend class ref;
  friend std::hash<ref>;

  template <class Message>
  static detail::owned<detail::letter> seal(Message&& message, detail::promise_share reply = {}) {
    static_assert(accepted_by<std::remove_cvref_t<Message>, Protocol>,
                  "weir: this message type is not in the ref's protocol.");
    return detail::seal(std::forward<Message>(message), std::move(reply));
  }

  detail::endpoint_ptr target_;
};

/// Any actor: enough to stop it or watch it.
using any_ref = ref<protocol<>>;

/// Any actor that takes `Message` and gives no reply.
template <class Message>
using receiver = ref<protocol<void(Message)>>;

} // namespace weir

template <class Protocol>
struct std::hash<weir::ref<Protocol>> {
  std::size_t operator()(const weir::ref<Protocol>& actor) const noexcept {
    return std::hash<const void*>{}(actor.target_.get());
  }
};

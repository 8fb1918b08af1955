#pragma once

#include "weir/actors/system.hpp"

#include <deque>

namespace weir::detail {

[[noreturn]] void throw_probe_timeout(std::string_view message_type, duration limit);

} // namespace weir::detail

namespace weir::test {

/// An actor that keeps what it is sent, for the test's own thread to look at. It works in a
/// `world`, where waiting takes no real time, and in an ordinary system.
template <class Message>
class probe {
public:
  explicit probe(system& actors) : keeper_{actors.spawn<keeper>()} {}

  /// Where to send the messages.
  [[nodiscard]] receiver<Message> ref() const noexcept { return keeper_; }

  /// The next message. Throws `errc::timeout` if none comes within `limit`.
  Message next(duration limit = default_ask_timeout) {
    result<Message> got = keeper_.try_ask(next_message{}, limit).get();
    if (!got && got.error().code() == errc::timeout) {
      detail::throw_probe_timeout(detail::type_name<Message>, limit);
    }
    return detail::value_or_raise(std::move(got));
  }

  /// Every message that comes within `length`, with those that have come already.
  std::vector<Message> collect(duration length = {}) {
    return keeper_.ask(all_messages{length}, forever).get();
  }

private:
  struct next_message {};
  struct all_messages {
    duration after;
  };

  class keeper {
  public:
    using protocol =
        weir::protocol<void(Message), Message(next_message), std::vector<Message>(all_messages)>;

    explicit keeper(context& ctx) : ctx_{ctx} {}

    void on(Message message) {
      kept_.push_back(std::move(message));
      offer();
    }

    void on(next_message /*question*/, promise<Message> reply) {
      waiting_ = std::move(reply);
      offer();
    }

    void on(all_messages question, promise<std::vector<Message>> reply) {
      ctx_.after(question.after, [this, answer = std::move(reply)]() mutable {
        answer.set({std::make_move_iterator(kept_.begin()), std::make_move_iterator(kept_.end())});
        kept_.clear();
      });
    }

  private:
    void offer() {
      if (!kept_.empty() && waiting_.wanted()) {
        waiting_.set(std::move(kept_.front()));
        kept_.pop_front();
      }
    }

    context& ctx_;
    std::deque<Message> kept_;
    promise<Message> waiting_;
  };

  weir::ref<typename keeper::protocol> keeper_;
};

} // namespace weir::test

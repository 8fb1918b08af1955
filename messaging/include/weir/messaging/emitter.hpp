#pragma once

#include "weir/messaging/detail/queue.hpp"
#include "weir/messaging/detail/tracing.hpp"
#include "weir/streams/detail/stream_host.hpp"

namespace weir::messaging {

/// What `send` does when the emitter's buffer is full. Each loss is `errc::mailbox_full`.
enum class on_overflow : std::uint8_t {
  raise,  ///< Throw, and leave the message unsent.
  drop,   ///< Fail this message's future.
  latest, ///< Take this message, and fail the future of the oldest that waits.
  fail,   ///< Throw, and fail the channel once the buffer has drained.
};

struct emitter_options {
  std::size_t capacity = 1024;
  on_overflow when_full = on_overflow::raise;
};

namespace detail {

/// The part of an emitter that does not depend on its payload.
class emitter_base {
public:
  emitter_base(context& owner, std::string channel, std::shared_ptr<queue_base> buffer,
               on_overflow when_full);

  /// True if a message sent now would fit.
  [[nodiscard]] bool has_room() const { return buffer_->has_room(); }

  /// Waits for that. Another sender may take the room first.
  task<> room() const;

  /// No more will be sent. What is in the buffer still goes on.
  void complete() const { buffer_->end(); }

protected:
  /// Adds a promise to `duty`, and gives its future.
  future<> track(receipt& duty) const;
  void overflowed(receipt& lost) const;
  void too_late(receipt& lost) const;

  std::shared_ptr<queue_base> buffer_;
  on_overflow when_full_;

private:
  weir::detail::stream_host host_;
  std::string channel_;
};

} // namespace detail

/// Lets ordinary code send to a channel. Copies are the same emitter, and any thread may use them.
template <class T>
class emitter : public detail::emitter_base {
public:
  using emitter_base::emitter_base;

  /// Never blocks. The future is ready once the message has been acknowledged, or fails with the
  /// reason it was refused: `errc::stopped` if the emitter had ended. Dropping it cancels nothing.
  future<> send(message<T> sent) const {
    using buffer = detail::queue<T>;
    detail::stamp_trace(sent);
    future<> answer = track(sent.receipt);
    const auto outcome =
        static_cast<buffer&>(*buffer_).offer(sent, when_full_ == on_overflow::latest);
    if (outcome != buffer::offered::taken) {
      outcome == buffer::offered::full ? overflowed(sent.receipt) : too_late(sent.receipt);
    }
    return answer;
  }

  future<> send(T payload) const { return send(message<T>{std::move(payload)}); }
};

} // namespace weir::messaging

#pragma once

#include "link.hpp"
#include "tables.hpp"

namespace weir::detail {

/// Does something when its last holder lets go. Put in a queue, it waits its turn there.
using on_release = std::shared_ptr<void>;

template <std::invocable Action>
on_release upon_release(Action action) {
  return {nullptr, [action = std::move(action)](void* /*nothing*/) mutable { action(); }};
}

/// The receiving end of an `out_channel`.
struct in_channel {
  /// Counts a message that no longer waits here, and grants more in steps.
  void admitted(std::size_t bytes);
  void grant();

  /// The most that the peer may have sent, beyond which it breaks the protocol.
  [[nodiscard]] std::uint64_t limit() const noexcept { return reported.elements + window(); }
  [[nodiscard]] std::uint64_t window() const noexcept {
    return channel_window.elements + (advance ? max_advance : 0);
  }

  std::shared_ptr<link> from;
  std::uint64_t id = 0;
  std::shared_ptr<const exported_actor> target; // Null if it has stopped.
  std::vector<const signature_codec*> codecs;   // By the link's type numbers, as they are met.
  std::uint64_t received = 0;
  amount done;
  amount reported; // What was `done` at the last grant.

  /// A copy of the reader's token, if this channel is one of those that are granted in advance.
  std::shared_ptr<void> advance;

  /// Each waits until so many messages have been received.
  std::multimap<std::uint64_t, on_release> fences;
};

/// One queue for each local actor whose mailbox is full, so that it holds up no other.
/// It lives in the reader.
class lanes {
public:
  lanes(context& ctx, std::size_t max_bytes, std::function<void()> emptied);
  lanes(const lanes&) = delete;
  lanes& operator=(const lanes&) = delete;

  /// What still waits becomes dead letters.
  ~lanes();

  void deliver(const std::shared_ptr<in_channel>& channel, owned<letter> message,
               std::size_t bytes);

  /// Lets go of `action` once all that waits for `actor` is in its mailbox.
  void after_backlog(const endpoint& actor, on_release action);

  [[nodiscard]] bool empty() const noexcept { return waiting_.empty(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

private:
  struct entry {
    owned<letter> message;
    std::shared_ptr<in_channel> channel;
    std::size_t bytes = 0;
    on_release action{};
  };

  task<> feed(any_ref actor);

  context& ctx_;
  std::function<void()> emptied_;
  std::unordered_map<const endpoint*, std::deque<entry>> waiting_;
  std::size_t bytes_ = 0;
  long most_advanced_;
  std::shared_ptr<void> advance_ = std::make_shared<bool>(); // Its count is of those granted.
};

} // namespace weir::detail

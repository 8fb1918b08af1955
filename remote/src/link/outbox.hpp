#pragma once

#include "aftermath.hpp"
#include "item.hpp"

#include "weir/actors/detail/waiting_send.hpp"

#include <deque>
#include <list>
#include <map>
#include <unordered_map>

namespace weir::detail {

/// Whether an actor on another node is known to have stopped for good.
struct remote_fate {
  std::atomic<bool> sealed = false; // Its release publishes `reason`.
  std::once_flag once;
  exit_reason reason;

  void seal(const exit_reason& why) {
    std::call_once(once, [&] {
      reason = why;
      sealed.store(true, std::memory_order_release);
    });
  }
};

struct remote_watcher {
  promise<exit_reason> stopped;
  endpoint_ptr actor; // Who is watching, if an actor is.
  endpoint_ptr proxy; // Keeps the channel open.
};

/// The way to one actor on the peer.
struct out_channel {
  /// Items that wait for a grant.
  struct parcel {
    std::string items;
    amount content;
  };

  /// A `send` that waits for room.
  struct sender {
    endpoint_ptr proxy;
    waiting_send waiting;
    const signature_codec* codec;
    std::string payload;
  };

  [[nodiscard]] bool has_room() const noexcept {
    return held.empty() && senders.empty() && fits(1);
  }

  [[nodiscard]] bool fits(std::uint64_t messages) const noexcept {
    return sent.elements + messages <= granted.elements + channel_window.elements
           && sent.bytes < granted.bytes + channel_window.bytes;
  }

  std::uint64_t id = 0;
  std::string path;
  std::shared_ptr<remote_fate> fate;
  amount sent;
  amount granted;
  std::uint64_t accepted = 0; // Messages sent or held.
  std::deque<parcel> held;
  endpoint_ptr holder; // While any are held, so that a later ref cannot pass them on a new channel.
  std::vector<remote_watcher> watchers;
  std::list<sender> senders;
  bool released = false;
};

struct pending_ask {
  promise_share reply;
  const signature_codec* codec;
};

/// Everything on its way to one peer: frames, each channel's credit, and the asks that wait for a
/// reply. It has no lock and does no I/O.
class outbox {
public:
  explicit outbox(const endpoint& any_local) noexcept
      : home_{any_local.home()}, clock_{any_local.engine()} {}

  std::shared_ptr<out_channel> bind(const v1::ActorRef& actor, std::shared_ptr<remote_fate> fate);

  /// Closes a channel that holds nothing.
  void release(out_channel& channel);

  /// Takes the promise of `sealed`, whose message is `payload`.
  void put_message(out_channel& channel, const signature_codec& codec, std::string_view payload,
                   letter& sealed, aftermath& then);

  /// Takes messages from those who wait, for as long as there is room.
  void admit_senders(out_channel& channel, aftermath& then);

  /// Behind the channel's messages if there is a channel, and otherwise at once.
  void put_control(const v1::Control& control, out_channel* behind = nullptr,
                   std::uint64_t ask = 0);
  void put_reply(std::uint64_t ask, std::string_view payload);

  std::uint64_t add_ask(pending_ask asked, aftermath& then);
  pending_ask take_ask(std::uint64_t id);

  void grant(const v1::Grant& given, aftermath& then);

  /// Each channel that holds messages, with its total so far.
  void write_backlog(google::protobuf::Map<std::uint64_t, std::uint64_t>& into) const;

  /// Ends a channel whose actor has stopped, and gives its watchers.
  std::vector<remote_watcher> end_channel(std::uint64_t id, const exit_reason& reason,
                                          aftermath& then);

  /// Ends everything. If the peer is `gone` for good, so are its actors.
  std::vector<remote_watcher> end_all(const error& why, bool gone, aftermath& then);

  [[nodiscard]] bool has_frames() const noexcept { return !frames_.empty(); }
  [[nodiscard]] std::size_t frame_bytes() const noexcept { return frame_bytes_; }
  std::deque<std::string> take_frames() noexcept;
  [[nodiscard]] std::size_t bytes() const noexcept { return frame_bytes_ + held_bytes_; }

private:
  void put(const item& each, out_channel* behind, amount content);
  std::string& open_frame();
  void send_held(out_channel& channel);
  void unblock(out_channel& channel, aftermath& then);
  void bury(std::string_view items, errc reason, aftermath& then);
  void bury_held(out_channel& channel, errc reason, aftermath& then);
  std::uint64_t type_number(const signature_codec& codec);

  runtime& home_;
  const engine& clock_;
  std::deque<std::string> frames_;
  std::size_t frame_bytes_ = 0;
  std::size_t held_bytes_ = 0;

  std::map<std::uint64_t, std::shared_ptr<out_channel>> channels_;
  std::map<std::uint64_t, out_channel*> blocked_;
  std::uint64_t last_channel_ = 0;

  std::vector<const signature_codec*> types_;
  std::unordered_map<const signature_codec*, std::uint64_t> type_numbers_;

  std::unordered_map<std::uint64_t, pending_ask> asks_;
  std::uint64_t last_ask_ = 0;
  std::size_t sweep_asks_at_ = 0;
};

} // namespace weir::detail

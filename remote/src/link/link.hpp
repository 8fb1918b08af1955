#pragma once

#include "outbox.hpp"
#include "redial_plan.hpp"

#include <mutex>

namespace weir::detail {

class link;

struct frame_arrived : hint {
  std::shared_ptr<link> from;
  std::string bytes;
};

struct link_lost : hint {
  std::shared_ptr<link> which;
  error why;
};

using reader_ref = ref<protocol<void(frame_arrived), void(link_lost)>>;

/// One unbroken connection with one run of another node. Once lost it stays lost, and a new link
/// takes its place. If both nodes dial at once it has two calls; each side sends on only one, so
/// order holds, and the loss of either loses both.
///
/// Frames that arrive go to the peer's reader, an actor. Any thread may call any member.
class link : public std::enable_shared_from_this<link> {
public:
  link(std::shared_ptr<node_core> node, std::uint64_t peer, std::string address, reader_ref reader);

  void dial();

  /// Gives null if the peer has lost the state that this link had with it.
  std::shared_ptr<wire::call_listener> accept(const v1::Hello& hello,
                                              const std::shared_ptr<wire::call>& call);

  void lose(const error& why);
  void say_goodbye();

  [[nodiscard]] bool lost() const noexcept { return lost_.load(std::memory_order_acquire); }
  [[nodiscard]] bool has_backlog() const;
  [[nodiscard]] const std::string& address() const noexcept { return address_; }

  /// Valid once a frame has arrived.
  [[nodiscard]] const std::string& caller() const noexcept { return *caller_; }

  /// Calls `change(outbox)` under the lock, and sends what that leaves. Once the link is lost, it
  /// does nothing and returns false.
  template <std::invocable<outbox&> Change>
  bool send(Change change) {
    const std::scoped_lock lock{mutex_};
    if (lost_.load(std::memory_order_relaxed)) {
      return false;
    }
    change(outbox_);
    if (!writing_) {
      flush();
    }
    return true;
  }

  /// As `send`, for what the peer has caused. No sender can be refused, so the limit ends the link.
  template <std::invocable<outbox&> Change>
  void respond(Change change) {
    send([&](outbox& out) {
      lose_if_unread();
      change(out);
    });
  }

  /// As `send`, for the reader, which goes on until it hears of the loss.
  template <std::invocable<outbox&> Change>
  void settle(Change change) {
    const std::scoped_lock lock{mutex_};
    change(outbox_);
    if (!writing_) {
      flush();
    }
  }

  void send_reply(std::uint64_t ask, const result<const proto*>& reply);
  future<v1::ActorRef> spawn(const v1::Spawn& request);

  /// The reader has finished with this many bytes.
  void consumed(std::size_t bytes) noexcept {
    unread_bytes_.fetch_sub(bytes, std::memory_order_relaxed);
  }

private:
  class leg;

  void send_hello(wire::call& call) const;
  bool greet(const v1::Hello& hello, const std::shared_ptr<wire::call>& call);
  void dial_failed(const error& why);
  void arrived(std::string bytes);
  void flush();
  void lose_if_unread();
  void lose_locked(const error& why);

  const std::shared_ptr<node_core> node_;
  const std::uint64_t peer_;
  const std::string address_;
  const reader_ref reader_;
  const std::uint64_t epoch_;

  mutable std::mutex mutex_;
  outbox outbox_;
  std::vector<std::shared_ptr<wire::call>> calls_;
  std::shared_ptr<wire::call> sends_on_;
  bool writing_ = false; // Messages gather in the outbox meanwhile, and that is all the batching.
  std::optional<std::uint64_t> peer_epoch_;
  const std::string* caller_ = nullptr;
  redial_plan redial_;

  std::atomic<bool> lost_ = false; // Its release follows the reader being told.
  std::atomic<std::size_t> unread_bytes_ = 0;
};

} // namespace weir::detail

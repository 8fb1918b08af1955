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

/// One for all the links to one run of a node and the refs to its actors, so a message takes one
/// lock.
using peer_mutex = std::shared_ptr<std::mutex>;

/// Whether anyone waits for what is being sent.
enum class urgency : bool { told, awaited };

/// One unbroken connection with one run of another node. Once lost it stays lost, and a new link
/// takes its place. If both nodes dial at once it has two calls; each side sends on only one, so
/// order holds, and the loss of either loses both.
///
/// Frames that arrive go to the peer's reader, an actor. Any thread may call any member.
class link : public std::enable_shared_from_this<link> {
public:
  link(std::shared_ptr<node_core> node, std::uint64_t peer, std::string address, reader_ref reader,
       peer_mutex mutex);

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
    const std::scoped_lock lock{*mutex_};
    if (lost_.load(std::memory_order_relaxed)) {
      return false;
    }
    send_locked(change);
    return true;
  }

  /// As `send`, for a caller that holds the peer's mutex.
  template <std::invocable<outbox&> Change>
  void send_locked(const Change& change, urgency haste = urgency::awaited) {
    change(outbox_);
    corked_ = corked_ && haste == urgency::told;
    if (!writing_) {
      flush_unless_corked();
    } else if (haste == urgency::told && !corked_ && outbox_.frame_bytes() >= flood_bytes) {
      cork();
    }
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
    const std::scoped_lock lock{*mutex_};
    send_locked(change);
  }

  void send_reply(std::uint64_t ask, const result<const proto*>& reply);
  future<v1::ActorRef> spawn(const v1::Spawn& request);

  /// The reader has finished with this many bytes.
  void consumed(std::size_t bytes) noexcept {
    unread_bytes_.fetch_sub(bytes, std::memory_order_relaxed);
  }

private:
  class leg;

  /// More than this during one write is a flood, and is then sent `corked_bytes` at a time.
  static constexpr std::size_t flood_bytes = 1024;
  static constexpr std::size_t corked_bytes = std::size_t{64} * 1024;

  void cork();

  void flush_unless_corked() {
    writing_ = false;
    if (!corked_ || outbox_.frame_bytes() >= corked_bytes) {
      flush();
    }
  }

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

  const peer_mutex mutex_;
  outbox outbox_;
  std::vector<std::shared_ptr<wire::call>> calls_;
  std::shared_ptr<wire::call> sends_on_;
  bool writing_ = false; // Messages gather in the outbox meanwhile.
  bool corked_ = false;
  std::optional<std::uint64_t> peer_epoch_;
  const std::string* caller_ = nullptr;
  redial_plan redial_;

  std::atomic<bool> lost_ = false; // Its release follows the reader being told.
  std::atomic<std::size_t> unread_bytes_ = 0;
};

} // namespace weir::detail

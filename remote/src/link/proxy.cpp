#include "proxy.hpp"

#include "node_core.hpp"

#include "weir/actors/detail/push_pruned.hpp"

namespace weir::detail {

template <class Use>
bool remote_target::with_channel(const Use& use, urgency haste) {
  for (;; find_link()) {
    const std::scoped_lock lock{*mutex_};
    if (fate_->sealed.load(std::memory_order_acquire)) {
      return false;
    }
    if (link_ && !link_->lost()) [[likely]] {
      link_->send_locked(
          [&](outbox& out) {
            if (!channel_) {
              channel_ = out.bind(packed_, fate_);
            }
            use(out, *channel_);
          },
          haste);
      return true;
    }
  }
}

// Not under the lock, which dialling takes. What is replaced is destroyed outside it too.
void remote_target::find_link() {
  std::shared_ptr<link> found;
  std::shared_ptr<out_channel> closed;
  if (const auto refusal = guarded([&] { found = node_->links().to(packed_); })) {
    fate_->seal(*refusal);
    return;
  }
  const std::scoped_lock lock{*mutex_};
  if (!link_ || link_->lost()) {
    link_.swap(found);
    channel_.swap(closed);
  }
}

class remote_target::view final : public endpoint {
public:
  view(remote_target& target, const protocol_codec& codec)
      : endpoint{target.node_->actor().endpoint().home()}, target_{target}, codec_{codec} {}

  // The first reference and the last are the only ones that touch the target's own count.
  void retain() noexcept override {
    if (references_.fetch_add(1, std::memory_order_relaxed) == 0) {
      const std::scoped_lock lock{target_.views_mutex_};
      holds_.push_back(target_.shared_from_this());
    }
  }

  void release() noexcept override {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      std::unique_lock lock{target_.views_mutex_};
      const std::shared_ptr<remote_target> last = std::move(holds_.back());
      holds_.pop_back();
      lock.unlock();
    }
  }

  void tell(owned<letter> message) noexcept override {
    if (!offer(message, when_full::hold, nullptr)) {
      bury(std::move(message), errc::stopped);
    }
  }

  bool try_tell(owned<letter>& message) noexcept override {
    return offer(message, when_full::refuse, nullptr);
  }

  void tell_when_room(owned<letter> message, promise<void> admitted) noexcept override {
    if (!offer(message, when_full::wait, &admitted)) {
      const waiting_send refused{*this, std::move(message), std::move(admitted)};
    }
  }

  void stop(exit_reason reason, stop_mode mode) noexcept override {
    v1::Control control;
    v1::Stop& request = *control.mutable_stop();
    request.set_mode(mode == stop_mode::drain   ? v1::Stop::DRAIN
                     : mode == stop_mode::crash ? v1::Stop::CRASH
                     : mode == stop_mode::kill  ? v1::Stop::KILL
                                                : v1::Stop::NOW);
    to_wire(reason, target_.node_->address(), *request.mutable_reason());
    target_.with_channel([&](outbox& out, out_channel& channel) {
      request.set_channel(channel.id);
      out.put_control(control, mode == stop_mode::drain ? &channel : nullptr);
    });
  }

  void watch(promise<exit_reason> stopped) noexcept override {
    remote_watcher watcher{
        std::move(stopped),
        endpoint_ptr{running_actor != nullptr ? &endpoint_of(*running_actor) : nullptr},
        endpoint_ptr{this}};
    // Each that is pruned here holds this same target, which the caller keeps alive.
    const bool open = target_.with_channel([&](outbox& /*out*/, out_channel& channel) {
      push_pruned(channel.watchers, std::move(watcher),
                  [](const remote_watcher& each) { return !each.stopped.wanted(); });
    });
    if (!open) {
      watcher.stopped.set(target_.fate_->reason);
    }
  }

  [[nodiscard]] bool alive() const noexcept override {
    return !target_.fate_->sealed.load(std::memory_order_acquire);
  }

  [[nodiscard]] std::size_t backlog() const noexcept override {
    std::size_t unconfirmed = 0;
    target_.with_channel([&](outbox& /*out*/, out_channel& channel) {
      unconfirmed = channel.accepted - channel.sent.elements;
    });
    return unconfirmed;
  }

  [[nodiscard]] std::string path() const override { return remote_path(target_.packed_); }
  [[nodiscard]] const v1::ActorRef& packed() const noexcept { return target_.packed_; }

private:
  // Returns false if the message is still the caller's.
  bool offer(owned<letter>& message, when_full policy, promise<void>* admitted) noexcept {
    const signature_codec& codec = codec_.of(*message);
    const node_options& limits = target_.node_->options();
    const urgency haste = message->reply ? urgency::awaited : urgency::told;
    aftermath then;
    const auto take = [&](std::string_view payload) {
      bool taken = false;
      target_.with_channel(
          [&](outbox& out, out_channel& channel) {
            if (policy == when_full::wait) {
              channel.senders.push_back({endpoint_ptr{this},
                                         {*this, std::move(message), std::move(*admitted)},
                                         &codec,
                                         std::string{payload}});
              out.admit_senders(channel, then);
            } else if (policy == when_full::refuse && !channel.has_room()) {
              return;
            } else if (out.bytes() > limits.max_buffered_bytes) {
              throw error{errc::mailbox_full,
                          "more than max_buffered_bytes wait for " + target_.packed_.address()};
            } else {
              out.put_message(channel, codec, payload, *message, then);
              if (!channel.held.empty() && !channel.holder) {
                channel.holder = endpoint_ptr{this};
              }
            }
            taken = true;
          },
          haste);
      return taken;
    };
    return outgoing{*this, message, policy, admitted}.offer(codec, limits.max_message_bytes, take);
  }

  remote_target& target_;
  const protocol_codec& codec_;
  std::atomic<std::size_t> references_ = 0;
  std::vector<std::shared_ptr<remote_target>> holds_; // Two only while a last and a first overlap.
};

remote_target::remote_target(std::shared_ptr<node_core> node, v1::ActorRef packed, peer_mutex mutex)
    : node_{std::move(node)}, packed_{std::move(packed)}, mutex_{std::move(mutex)} {
  if (packed_.incarnation() == node_->incarnation()) {
    fate_->seal(error{errc::stopped, "it had stopped already"});
  }
}

remote_target::~remote_target() {
  if (channel_) {
    link_->send([this](outbox& out) { out.release(*channel_); });
  }
  node_->links().forget_target(packed_.token());
}

endpoint_ptr remote_target::proxy(const protocol_codec& codec) {
  std::unique_lock lock{views_mutex_};
  std::unique_ptr<view>& known = views_[&codec];
  if (!known) {
    known = std::make_unique<view>(*this, codec);
  }
  lock.unlock();
  return endpoint_ptr{known.get()};
}

const v1::ActorRef* packed_form(const endpoint& actor) noexcept {
  const auto* remote = dynamic_cast<const remote_target::view*>(&actor);
  return remote != nullptr ? &remote->packed() : nullptr;
}

} // namespace weir::detail

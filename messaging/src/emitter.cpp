#include "weir/messaging/emitter.hpp"

namespace weir::messaging::detail {
namespace {

task<> room_in(std::shared_ptr<queue_base> buffer) {
  for (run_scope scope; !buffer->has_room(&scope.waker());) {
    co_await scope.woken();
  }
}

} // namespace

emitter_base::emitter_base(context& owner, std::string channel, std::shared_ptr<queue_base> buffer,
                           on_overflow when_full)
    : buffer_{std::move(buffer)}, when_full_{when_full}, host_{owner},
      channel_{std::move(channel)} {
}

task<> emitter_base::room() const {
  return room_in(buffer_);
}

future<> emitter_base::track(receipt& duty) const {
  auto [answer, outcome] = host_.make_promise();
  auto tell = [told = std::move(answer)](const error* failure) mutable {
    failure == nullptr ? void(told.set()) : told.fail(*failure);
  };
  duty = receipt::joining(std::move(duty), receipt::calling(std::move(tell)));
  return std::move(outcome);
}

void emitter_base::overflowed(receipt& lost) const {
  const error full{errc::mailbox_full, "the emitter for channel \"" + channel_ + "\" is full"};
  lost.nack(full);
  if (when_full_ == on_overflow::fail) {
    buffer_->end(full);
  }
  if (when_full_ == on_overflow::raise || when_full_ == on_overflow::fail) {
    full.raise();
  }
}

void emitter_base::too_late(receipt& lost) const {
  lost.nack({errc::stopped, "the emitter for channel \"" + channel_ + "\" has ended"});
}

} // namespace weir::messaging::detail

#include "lanes.hpp"

#include "stream/credit.hpp"

namespace weir::detail {
namespace {

/// About what a waiting letter takes beyond its content, so that empty ones count too.
constexpr std::size_t letter_bytes = 128;

/// A wide window saves a busy channel from waiting for grants, but holds 3 MiB more here if it
/// stalls. So one channel may have it for each of these that the peer is allowed.
constexpr std::size_t bytes_for_each_advance = std::size_t{32} << 20U;

} // namespace

void in_channel::admitted(std::size_t bytes) {
  done += {1, bytes};
  if (done.elements - reported.elements >= window() / 4
      || done.bytes - reported.bytes >= channel_window.bytes / 4) {
    grant();
  }
}

void in_channel::grant() {
  reported = done;
  v1::Control control;
  control.mutable_grant()->set_channel(id);
  control.mutable_grant()->set_messages(limit() - channel_window.elements);
  control.mutable_grant()->set_bytes(done.bytes);
  from->respond([&](outbox& out) { out.put_control(control); });
}

lanes::lanes(context& ctx, std::size_t max_bytes, std::function<void()> emptied)
    : ctx_{ctx}, emptied_{std::move(emptied)},
      most_advanced_{static_cast<long>(max_bytes / bytes_for_each_advance)} {
}

lanes::~lanes() {
  for (auto& [actor, lane] : waiting_) {
    for (entry& each : lane) {
      if (each.message) {
        each.channel->target->actor.endpoint().bury(std::move(each.message), errc::stopped);
      }
    }
  }
}

void lanes::deliver(const std::shared_ptr<in_channel>& channel, owned<letter> message,
                    std::size_t bytes) {
  const any_ref& actor = channel->target->actor;
  auto lane = waiting_.empty() ? waiting_.end() : waiting_.find(&actor.endpoint());
  if (lane == waiting_.end()) {
    if (actor.endpoint().try_tell(message)) {
      if (channel->done.elements > channel_window.elements && !channel->advance
          && advance_.use_count() <= most_advanced_) [[unlikely]] {
        channel->advance = advance_;
        channel->grant();
      }
      channel->admitted(bytes);
      return;
    }
    lane = waiting_.try_emplace(&actor.endpoint()).first;
    ctx_.launch(feed(actor));
  }
  bytes_ += bytes + letter_bytes;
  lane->second.push_back({std::move(message), channel, bytes});
}

void lanes::after_backlog(const endpoint& actor, on_release action) {
  if (const auto lane = waiting_.find(&actor); lane != waiting_.end()) {
    lane->second.push_back({.action = std::move(action)});
  }
}

task<> lanes::feed(any_ref actor) {
  endpoint& target = actor.endpoint();
  for (std::deque<entry>& lane = waiting_[&target]; !lane.empty(); lane.pop_front()) {
    entry& first = lane.front();
    if (!first.message) {
      continue;
    }
    if (task<> waiting = pass_on(target, std::move(first.message))) {
      co_await std::move(waiting);
    }
    bytes_ -= first.bytes + letter_bytes;
    first.channel->admitted(first.bytes);
  }
  waiting_.erase(&target);
  emptied_();
}

} // namespace weir::detail

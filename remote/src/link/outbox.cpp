#include "outbox.hpp"

#include "stream/credit.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/engine.hpp"
#include "weir/actors/trace.hpp"
#include "weir/remote/detail/letters.hpp"
#include "weir/streams/detail/batch.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// Held messages leave in parcels, small beside the window.
constexpr amount max_parcel{.elements = channel_window.elements / 16,
                            .bytes = channel_window.bytes / 16};

} // namespace

std::shared_ptr<out_channel> outbox::bind(const v1::ActorRef& actor,
                                          std::shared_ptr<remote_fate> fate) {
  auto channel = std::make_shared<out_channel>();
  channel->id = ++last_channel_;
  channel->path = remote_path(actor);
  channel->fate = std::move(fate);
  channels_.emplace(channel->id, channel);
  v1::Control control;
  control.mutable_bind()->set_channel(channel->id);
  control.mutable_bind()->set_token(actor.token());
  put_control(control);
  return channel;
}

void outbox::release(out_channel& channel) {
  if (!std::exchange(channel.released, true)) {
    v1::Control control;
    control.set_unbind(true);
    put_control(control, &channel);
    channels_.erase(channel.id);
  }
}

void outbox::put_message(out_channel& channel, const signature_codec& codec,
                         std::string_view payload, letter& sealed, aftermath& then) {
  const std::string trace = sealed.type.traced() ? trace_bytes(sealed) : std::string{};
  item message{.type = type_number(codec), .content = payload, .trace = trace};
  promise_share& reply = sealed.reply;
  if (reply) {
    message.timeout_microseconds = microseconds_until(reply->asker_deadline, clock_);
    message.ask = add_ask({std::move(reply), &codec}, then);
  }
  ++channel.accepted;
  message.channel = channel.id;
  put(message, &channel, {1, payload.size()});
}

void outbox::admit_senders(out_channel& channel, aftermath& then) {
  std::list<out_channel::sender> served;
  for (auto& line = channel.senders;
       !line.empty()
       && (!line.front().waiting.wanted() || (channel.held.empty() && channel.fits(1)));
       served.splice(served.end(), line, line.begin())) {
    // Under the lock, so that the sender cannot get its next message in ahead of this one.
    if (owned<letter> message = line.front().waiting.admit()) {
      put_message(channel, *line.front().codec, line.front().payload, *message, then);
    }
  }
  if (!served.empty()) {
    then.add([dropped = std::move(served)] {});
  }
}

void outbox::put_control(const v1::Control& control, out_channel* behind, std::uint64_t ask) {
  const std::string bytes = control.SerializeAsString();
  put({.channel = behind != nullptr ? behind->id : 0,
       .ask = ask,
       .is_control = true,
       .content = bytes},
      behind, {});
}

void outbox::put_reply(std::uint64_t ask, std::string_view payload) {
  put({.ask = ask, .content = payload}, nullptr, {});
}

void outbox::put(const item& each, out_channel* behind, amount content) {
  const bool goes_now =
      behind == nullptr || (behind->held.empty() && (content.elements == 0 || behind->fits(1)));
  if (goes_now) {
    std::string& frame = open_frame();
    frame_bytes_ -= frame.size();
    each.write(frame);
    frame_bytes_ += frame.size();
    if (behind != nullptr) {
      behind->sent += content;
    }
    return;
  }
  auto& held = behind->held;
  if (held.empty()) {
    blocked_.emplace(behind->id, behind);
  }
  if (held.empty() || held.back().content.elements >= max_parcel.elements
      || held.back().content.bytes >= max_parcel.bytes) {
    const std::size_t likely =
        held.empty() ? 0 : std::min<std::size_t>(held.back().items.size(), max_parcel.bytes);
    held.emplace_back().items.reserve(likely + likely / 16);
  }
  held_bytes_ -= held.back().items.size();
  each.write(held.back().items);
  held_bytes_ += held.back().items.size();
  held.back().content += content;
}

std::string& outbox::open_frame() {
  if (frames_.empty() || frames_.back().size() >= max_batch_bytes) {
    frames_.emplace_back();
  }
  return frames_.back();
}

std::deque<std::string> outbox::take_frames() noexcept {
  frame_bytes_ = 0;
  return std::exchange(frames_, {});
}

std::uint64_t outbox::type_number(const signature_codec& codec) {
  if (!types_.empty() && types_.back() == &codec) {
    return types_.size();
  }
  const auto [number, added] = type_numbers_.try_emplace(&codec, types_.size() + 1);
  if (added) {
    types_.push_back(&codec);
    v1::Control control;
    *control.mutable_declare() = signature_of(codec);
    put_control(control);
  }
  return number->second;
}

std::uint64_t outbox::add_ask(pending_ask asked, aftermath& then) {
  // An ask that has timed out stays until a reply that may never come, or until this sweep.
  if (asks_.size() >= sweep_asks_at_) {
    decltype(asks_) abandoned;
    for (auto each = asks_.begin(); each != asks_.end();) {
      each->second.reply->abandoned() ? void(abandoned.insert(asks_.extract(each++)))
                                      : void(++each);
    }
    then.add([dropped = std::move(abandoned)] {});
    sweep_asks_at_ = 2 * asks_.size() + 1024;
  }
  asks_.emplace(++last_ask_, std::move(asked));
  return last_ask_;
}

pending_ask outbox::take_ask(std::uint64_t id) {
  auto found = asks_.extract(id);
  return found ? std::move(found.mapped()) : pending_ask{};
}

void outbox::grant(const v1::Grant& given, aftermath& then) {
  const auto found = channels_.find(given.channel());
  if (found == channels_.end()) {
    return;
  }
  out_channel& channel = *found->second;
  channel.granted = {std::min(given.messages(), channel.sent.elements + max_advance),
                     std::min(given.bytes(), channel.sent.bytes)};
  send_held(channel);
  if (channel.held.empty()) {
    unblock(channel, then);
    admit_senders(channel, then);
  }
}

void outbox::unblock(out_channel& channel, aftermath& then) {
  if (blocked_.erase(channel.id) > 0) {
    then.add([dropped = std::move(channel.holder)] {});
  }
}

void outbox::send_held(out_channel& channel) {
  for (auto& held = channel.held; !held.empty() && channel.fits(held.front().content.elements);
       held.pop_front()) {
    open_frame() += held.front().items;
    frame_bytes_ += held.front().items.size();
    held_bytes_ -= held.front().items.size();
    channel.sent += held.front().content;
  }
}

void outbox::write_backlog(google::protobuf::Map<std::uint64_t, std::uint64_t>& into) const {
  for (const auto& [id, channel] : blocked_) {
    into[id] = channel->accepted;
  }
}

std::vector<remote_watcher> outbox::end_channel(std::uint64_t id, const exit_reason& reason,
                                                aftermath& then) {
  const auto found = channels_.find(id);
  if (found == channels_.end()) {
    return {};
  }
  const std::shared_ptr<out_channel> channel = found->second;
  channel->fate->seal(reason);
  bury_held(*channel, errc::stopped, then);
  release(*channel);
  return std::move(channel->watchers);
}

std::vector<remote_watcher> outbox::end_all(const error& why, bool gone, aftermath& then) {
  const errc unsent = gone ? errc::stopped : errc::unreachable;
  for (const std::string& frame : take_frames()) {
    bury(frame, unsent, then);
  }
  std::vector<remote_watcher> watchers;
  for (const auto& [id, channel] : channels_) {
    if (gone) {
      channel->fate->seal(why);
    }
    bury_held(*channel, unsent, then);
    channel->released = true;
    std::ranges::move(std::exchange(channel->watchers, {}), std::back_inserter(watchers));
  }
  channels_.clear();
  then.add(
      [asks = std::exchange(asks_, {}), lost = error{errc::connection_lost, why.what()}]() mutable {
        for (auto& [id, each] : asks) {
          each.reply.release()->fail(lost);
        }
      });
  return watchers;
}

void outbox::bury_held(out_channel& channel, errc reason, aftermath& then) {
  for (const out_channel::parcel& each : std::exchange(channel.held, {})) {
    held_bytes_ -= each.items.size();
    bury(each.items, reason, then);
  }
  unblock(channel, then);
  then.add([reason, senders = std::exchange(channel.senders, {})]() mutable {
    for (out_channel::sender& each : senders) {
      each.waiting.refuse(reason);
    }
  });
}

// These never left, so their askers can be told that they were not handled.
void outbox::bury(std::string_view items, errc reason, aftermath& then) {
  std::vector<std::tuple<dead_letter, promise_share, bool>> lost;
  take_items(items, SIZE_MAX, [&](const item& each) {
    if (each.type != 0) {
      const auto channel = channels_.find(each.channel);
      lost.emplace_back(
          dead_letter{channel != channels_.end() ? channel->second->path : "a remote actor",
                      types_[each.type - 1]->kind->name, reason},
          take_ask(each.ask).reply, types_[each.type - 1]->kind->is_hint);
    }
  });
  then.add([&home = home_, lost = std::move(lost)]() mutable {
    for (auto& [notice, reply, is_hint] : lost) {
      if (!is_hint) {
        report(home, notice);
      }
      if (reply) {
        reply.release()->fail({notice.reason, to_string(notice)});
      }
    }
  });
}

} // namespace weir::detail

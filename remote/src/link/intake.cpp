#include "intake.hpp"

#include "node_core.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/trace.hpp"
#include "weir/remote/detail/when_done.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// Far more than a program has, and few enough that a peer cannot fill memory with them.
constexpr std::size_t max_types = 10'000;
constexpr std::size_t max_channels = 1'000'000;
constexpr std::size_t max_declaration_bytes = 2048;

void expect(bool holds, const char* rule) {
  if (!holds) {
    throw error{errc::bad_input, fmt::format("the peer broke the protocol: {}", rule)};
  }
}

task<> report_stop(std::shared_ptr<in_channel> channel, const std::string& this_node) {
  exit_reason reason = error{errc::stopped, "it had stopped already"};
  if (channel->target) {
    reason = co_await channel->target->actor.stopped();
  }
  v1::Control control;
  v1::Stopped& notice = *control.mutable_stopped();
  notice.set_channel(channel->id);
  to_wire(reason, this_node, *notice.mutable_reason());
  channel->from->respond([&](outbox& out) {
    out.write_backlog(*notice.mutable_backlog());
    out.put_control(control);
  });
}

} // namespace

void intake::declare(const v1::Signature& signature) {
  expect(types_.size() < max_types, "too many types");
  expect(signature.ByteSizeLong() <= max_declaration_bytes, "a type's name is too long");
  types_.push_back(signature);
}

void intake::deliver(const item& each) {
  if (!last_channel_ || last_channel_->id != each.channel) {
    const auto found = channels_.find(each.channel);
    expect(found != channels_.end(), "a message on a channel that is not open");
    last_channel_ = found->second;
  }
  in_channel& channel = *last_channel_;
  expect(each.type <= types_.size(), "a message of a type that was not declared");
  expect(++channel.received <= channel.limit(), "more messages than were granted");
  if (lanes_.bytes() > node_.options().max_buffered_bytes) {
    throw error{errc::limit_exceeded, "more than max_buffered_bytes of its messages wait for room"};
  }
  if (const auto refusal = guarded(
          [&] { lanes_.deliver(last_channel_, open(channel, each), each.content.size()); })) {
    report(endpoint_of(ctx_).home(),
           dead_letter{channel.target ? channel.target->actor.path() : "a stopped actor",
                       "a remote message", refusal->code()});
    if (each.ask != 0) {
      link_->send_reply(each.ask, tl::make_unexpected(*refusal));
    }
    channel.admitted(each.content.size());
  }
  while (!channel.fences.empty() && channel.fences.begin()->first <= channel.received) {
    lanes_.after_backlog(channel.target->actor.endpoint(),
                         std::move(channel.fences.extract(channel.fences.begin()).mapped()));
  }
}

owned<letter> intake::open(in_channel& channel, const item& each) {
  const signature_codec& codec = codec_of_type(channel, each.type - 1);
  owned<letter> message =
      open_letter(codec, each.content, &link_->caller(), node_.options().max_message_bytes);
  if (!each.trace.empty()) [[unlikely]] {
    set_trace_bytes(*message, each.trace);
  }
  if (each.ask != 0) {
    when_done(expect_reply(*message, codec, deadline_in(each.timeout_microseconds)),
              [to = link_, ask = each.ask, &codec](future_state& outcome) {
                to->send_reply(ask, outcome.failure
                                        ? tl::make_unexpected(*outcome.failure)
                                        : result<const proto*>{codec.reply_in(outcome)});
              });
  }
  return message;
}

const signature_codec& intake::codec_of_type(in_channel& channel, std::size_t type) const {
  if (type < channel.codecs.size() && channel.codecs[type] != nullptr) {
    return *channel.codecs[type];
  }
  const v1::Signature& declared = types_[type];
  if (!channel.target) {
    throw error{errc::stopped,
                fmt::format("the actor did not take {}: it has stopped", declared.message())};
  }
  const signature_codec* codec = channel.target->codec_for(declared.message());
  if (codec == nullptr || codec->reply_name() != declared.reply()) {
    throw error{errc::wrong_type,
                fmt::format("{} did not take {}: the message is not in its protocol",
                            channel.target->actor.path(), declared.message())};
  }
  channel.codecs.resize(std::max(channel.codecs.size(), type + 1));
  return *(channel.codecs[type] = codec);
}

void intake::bind(const v1::Bind& request) {
  expect(channels_.size() < max_channels, "too many channels");
  auto channel = std::make_shared<in_channel>();
  channel->from = link_;
  channel->id = request.channel();
  channel->target = node_.exports().by_token.find(request.token());
  expect(channels_.emplace(channel->id, channel).second, "a channel that is open already");
  ctx_.launch(report_stop(channel, node_.address()), std::to_string(channel->id));
}

void intake::unbind(std::uint64_t id) {
  if (const auto closed = channels_.extract(id)) {
    for (auto& [position, action] : std::exchange(closed.mapped()->fences, {})) {
      lanes_.after_backlog(closed.mapped()->target->actor.endpoint(), std::move(action));
    }
    ctx_.cancel(std::to_string(id));
    last_channel_ = nullptr;
  }
}

void intake::stop(const v1::Stop& request) {
  const auto found = channels_.find(request.channel());
  if (found == channels_.end() || !found->second->target) {
    return;
  }
  const any_ref& actor = found->second->target->actor;
  const exit_reason reason = from_wire(request.reason());
  if (request.mode() == v1::Stop::DRAIN) {
    lanes_.after_backlog(actor.endpoint(), upon_release([actor, reason] { actor.drain(reason); }));
  } else if (request.mode() == v1::Stop::CRASH) {
    inject_crash(actor.endpoint(), reason.cause());
  } else {
    actor.endpoint().stop(reason,
                          request.mode() == v1::Stop::KILL ? stop_mode::kill : stop_mode::now);
  }
}

void intake::tell_watchers(std::vector<remote_watcher> watchers, const exit_reason& reason,
                           const google::protobuf::Map<std::uint64_t, std::uint64_t>& backlog) {
  for (remote_watcher& watcher : watchers) {
    const on_release notice =
        upon_release([stopped = std::make_shared<promise<exit_reason>>(std::move(watcher.stopped)),
                      reason] { stopped->set(reason); });
    if (!watcher.actor) {
      continue;
    }
    lanes_.after_backlog(*watcher.actor, notice);
    for (const auto& [id, total] : backlog) {
      const auto found = channels_.find(id);
      if (found != channels_.end() && found->second->target && found->second->received < total
          && &found->second->target->actor.endpoint() == watcher.actor.get()) {
        found->second->fences.emplace(total, notice);
      }
    }
  }
}

void intake::close() {
  while (!channels_.empty()) {
    unbind(channels_.begin()->first);
  }
  types_.clear();
}

} // namespace weir::detail

#include "reader.hpp"

#include "lanes.hpp"
#include "node_core.hpp"
#include "when_done.hpp"

#include "weir/actors/detail/push_pruned.hpp"
#include "weir/actors/detail/supervised.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// Far more than a program has, and few enough that a peer cannot fill memory with them.
constexpr std::size_t max_types = 10'000;
constexpr std::size_t max_channels = 10'000'000;

void expect(bool holds, const char* rule) {
  if (!holds) {
    throw error{errc::bad_input, fmt::format("the peer broke the protocol: {}", rule)};
  }
}

class link_reader {
public:
  using protocol = reader_ref::protocol;

  link_reader(context& ctx, std::shared_ptr<node_core> node, std::uint64_t peer)
      : ctx_{ctx}, node_{std::move(node)}, peer_{peer},
        lanes_{ctx, [this] { stop_if_finished(); }} {}

  link_reader(const link_reader&) = delete;
  link_reader& operator=(const link_reader&) = delete;

  // When the node stops, this may be stopped before it has heard of its link's end.
  ~link_reader() {
    for (const auto& unfinished : {link_, node_->links().remove_reader(peer_, ctx_.self())}) {
      if (unfinished) {
        link_ = unfinished;
        link_->lose(node_->stopped());
        end_link({errc::connection_lost, node_->stopped().what()});
      }
    }
  }

  void on(frame_arrived frame) {
    if (frame.from == finished_) {
      return;
    }
    link_ = std::move(frame.from);
    link_->consumed(frame.bytes.size());
    if (const auto broken = guarded(
            [&] { for_each_item(frame.bytes, [this](const item& each) { handle(each); }); })) {
      link_->lose(*broken);
      end_link({broken->code(),
                fmt::format("the link to {} was lost: {}", link_->address(), broken->what())});
    }
  }

  void on(link_lost notice) {
    if (notice.which != finished_) {
      link_ = std::move(notice.which);
      end_link(notice.why);
    }
    stop_if_finished();
  }

private:
  void handle(const item& each) {
    if (each.is_control) {
      obey(each, parsed<v1::Control>(each.content));
    } else if (each.type != 0) {
      deliver(each);
    } else {
      answer(each.ask, each.content);
    }
  }

  void deliver(const item& each) {
    if (!last_channel_ || last_channel_->id != each.channel) {
      const auto found = channels_.find(each.channel);
      expect(found != channels_.end(), "a message on a channel that is not open");
      last_channel_ = found->second;
    }
    in_channel& channel = *last_channel_;
    expect(each.type <= types_.size(), "a message of a type that was not declared");
    expect(++channel.received <= channel.granted.elements + channel_window.elements,
           "more messages than were granted");
    if (lanes_.bytes() > node_->options().max_buffered_bytes) {
      throw error{errc::limit_exceeded,
                  "more than max_buffered_bytes of its messages wait for room"};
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

  owned<letter> open(in_channel& channel, const item& each) {
    const signature_codec& codec = codec_of_type(channel, each.type - 1);
    owned<letter> message =
        open_letter(codec, each.content, link_->caller(), node_->options().max_message_bytes);
    if (each.ask != 0) {
      constexpr std::uint64_t longest = forever / std::chrono::microseconds{1};
      const duration timeout = each.timeout_microseconds == 0 || each.timeout_microseconds > longest
                                   ? forever
                                   : std::chrono::microseconds{each.timeout_microseconds};
      when_done(expect_reply(*message, codec, later(now(), timeout)),
                [to = link_, ask = each.ask, &codec](future_state& outcome) {
                  to->send_reply(ask, outcome.failure
                                          ? tl::make_unexpected(*outcome.failure)
                                          : result<const proto*>{codec.reply_in(outcome)});
                });
    }
    return message;
  }

  const signature_codec& codec_of_type(in_channel& channel, std::size_t type) const {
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

  void answer(std::uint64_t ask, const result<std::string_view>& reply) {
    pending_ask asked{};
    link_->settle([&](outbox& out) { asked = out.take_ask(ask); });
    if (!asked.reply) {
      if (reply) {
        report(endpoint_of(ctx_).home(),
               dead_letter{"its asker", "a remote message", errc::timeout});
      }
      return;
    }
    if (!reply) {
      asked.reply.release()->fail(reply.error());
    } else if (proto* value = asked.codec->reply_in(*asked.reply);
               value != nullptr && !parse(*value, *reply)) {
      asked.reply.release()->fail(unreadable(*value));
    } else {
      asked.reply.release()->publish();
    }
  }

  void obey(const item& each, const v1::Control& control) {
    aftermath then;
    if (control.has_grant()) {
      link_->settle([&](outbox& out) { out.grant(control.grant(), then); });
    } else if (control.has_declare()) {
      expect(types_.size() < max_types, "too many types");
      types_.push_back(control.declare());
    } else if (control.has_bind()) {
      bind(control.bind());
    } else if (control.unbind()) {
      unbind(each.channel);
    } else if (control.has_stop()) {
      stop(control.stop());
    } else if (control.has_stopped()) {
      const exit_reason reason = from_wire(control.stopped().reason());
      std::vector<remote_watcher> watchers;
      link_->settle([&](outbox& out) {
        watchers = out.end_channel(control.stopped().channel(), reason, then);
      });
      tell_watchers(std::move(watchers), reason, control.stopped().backlog());
    } else if (control.has_spawn()) {
      spawn(each.ask, control.spawn());
    } else if (control.has_failure()) {
      answer(each.ask, tl::make_unexpected(from_wire(control.failure())));
    } else if (control.goodbye()) {
      throw error{errc::stopped, "the node has shut down"};
    }
  }

  void bind(const v1::Bind& request) {
    expect(channels_.size() < max_channels, "too many channels");
    auto channel = std::make_shared<in_channel>();
    channel->from = link_;
    channel->id = request.channel();
    channel->target = node_->exports().by_token.find(request.token());
    expect(channels_.emplace(channel->id, channel).second, "a channel that is open already");
    ctx_.launch(report_stop(channel), std::to_string(channel->id));
  }

  task<> report_stop(std::shared_ptr<in_channel> channel) {
    exit_reason reason = error{errc::stopped, "it had stopped already"};
    if (channel->target) {
      reason = co_await channel->target->actor.stopped();
    }
    v1::Control control;
    v1::Stopped& notice = *control.mutable_stopped();
    notice.set_channel(channel->id);
    to_wire(reason, node_->address(), *notice.mutable_reason());
    channel->from->send([&](outbox& out) {
      out.write_backlog(*notice.mutable_backlog());
      out.put_control(control);
    });
  }

  void unbind(std::uint64_t id) {
    if (const auto closed = channels_.extract(id)) {
      for (auto& [position, action] : std::exchange(closed.mapped()->fences, {})) {
        lanes_.after_backlog(closed.mapped()->target->actor.endpoint(), std::move(action));
      }
      ctx_.cancel(std::to_string(id));
      last_channel_ = nullptr;
    }
  }

  void stop(const v1::Stop& request) {
    const auto found = channels_.find(request.channel());
    if (found == channels_.end() || !found->second->target) {
      return;
    }
    const any_ref& actor = found->second->target->actor;
    const exit_reason reason = from_wire(request.reason());
    if (request.mode() == v1::Stop::DRAIN) {
      lanes_.after_backlog(actor.endpoint(),
                           upon_release([actor, reason] { actor.drain(reason); }));
    } else if (request.mode() == v1::Stop::CRASH) {
      inject_crash(actor.endpoint(), reason.cause());
    } else {
      actor.endpoint().stop(reason,
                            request.mode() == v1::Stop::KILL ? stop_mode::kill : stop_mode::now);
    }
  }

  // Each hears only after the messages that are still on their way to it.
  void tell_watchers(std::vector<remote_watcher> watchers, const exit_reason& reason,
                     const google::protobuf::Map<std::uint64_t, std::uint64_t>& backlog) {
    for (remote_watcher& watcher : watchers) {
      const on_release notice = upon_release(
          [stopped = std::make_shared<promise<exit_reason>>(std::move(watcher.stopped)), reason] {
            stopped->set(reason);
          });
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

  void spawn(std::uint64_t ask, const v1::Spawn& request) {
    v1::ActorRef packed;
    const auto failure = guarded([&] {
      const auto factory = node_->factories().find(request.factory());
      if (!factory) {
        throw node_->missing("actor factory", request.factory());
      }
      if (factory->argument_type != type_in(request.argument())) {
        throw error{
            errc::wrong_type,
            fmt::format("the factory \"{}\" takes {}", request.factory(),
                        factory->argument_type.empty() ? "no argument" : factory->argument_type)};
      }
      const any_ref& made =
          push_pruned(spawned_, factory->spawn(node_->parent(), request.argument().value()),
                      [](const any_ref& each) { return !each.endpoint().alive(); });
      packed = node_->pack(made, *factory->codec);
    });
    link_->send_reply(ask, failure ? tl::make_unexpected(*failure) : result<const proto*>{&packed});
  }

  void end_link(const error& why) {
    for (const any_ref& orphan : std::exchange(spawned_, {})) {
      orphan.stop(why);
    }
    while (!channels_.empty()) {
      unbind(channels_.begin()->first);
    }
    types_.clear();
    aftermath then;
    std::vector<remote_watcher> watchers;
    link_->settle(
        [&](outbox& out) { watchers = out.end_all(why, why.code() == errc::stopped, then); });
    tell_watchers(std::move(watchers), why, {});
    finished_ = std::exchange(link_, nullptr);
  }

  void stop_if_finished() {
    if (!link_ && finished_ && lanes_.empty() && node_->links().retire_reader(peer_, *finished_)) {
      ctx_.stop();
    }
  }

  context& ctx_;
  std::shared_ptr<node_core> node_;
  std::uint64_t peer_;
  lanes lanes_;
  std::shared_ptr<link> finished_;

  // Of the present link.
  std::shared_ptr<link> link_;
  std::vector<v1::Signature> types_;
  std::map<std::uint64_t, std::shared_ptr<in_channel>> channels_;
  std::shared_ptr<in_channel> last_channel_;
  std::vector<any_ref> spawned_;
};

} // namespace

reader_ref spawn_reader(const std::shared_ptr<node_core>& node, std::uint64_t peer) {
  return node->parent().spawn<link_reader>(node, peer);
}

} // namespace weir::detail

#include "reader.hpp"

#include "intake.hpp"
#include "node_core.hpp"

#include "weir/actors/detail/push_pruned.hpp"
#include "weir/actors/detail/supervised.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// Then the receivers run, on this core, while their messages are in its cache and before their
/// mailboxes fill.
constexpr std::size_t items_per_turn = 128;

/// A frame up to this size is a few messages, which need no turn of their own.
constexpr std::size_t small_frame_bytes = 1024;

class link_reader {
public:
  using protocol = reader_ref::protocol;

  link_reader(context& ctx, std::shared_ptr<node_core> node, std::uint64_t peer)
      : ctx_{ctx}, node_{std::move(node)}, peer_{peer},
        lanes_{ctx, node_->options().max_buffered_bytes, [this] { stop_if_finished(); }} {}

  link_reader(const link_reader&) = delete;
  link_reader& operator=(const link_reader&) = delete;

  // When the node stops, this may be stopped before it has heard of its link's end.
  ~link_reader() {
    for (auto& unfinished : node_->links().remove_reader(peer_, ctx_.self())) {
      link_ = std::move(unfinished);
      link_->lose(node_->stopped());
      end_link({errc::connection_lost, node_->stopped().what()});
    }
  }

  task<> on(frame_arrived frame) {
    if (frame.from == finished_) {
      co_return;
    }
    link_ = std::move(frame.from);
    link_->consumed(frame.bytes.size());
    for (std::string_view rest = frame.bytes; link_ && !rest.empty();) {
      if (const auto broken = guarded([&] {
            take_items(rest, items_per_turn, [this](const item& each) { handle(each); });
          })) {
        link_->lose(*broken);
        end_link({broken->code(),
                  fmt::format("the link to {} was lost: {}", link_->address(), broken->what())});
      } else if (!rest.empty() || frame.bytes.size() > small_frame_bytes) {
        endpoint_of(ctx_).engine().keep_local();
        co_await yield();
      }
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
      intake_.deliver(each);
    } else {
      answer(each.ask, each.content);
    }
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
    } else {
      publish_reply(std::move(asked.reply), *asked.codec, *reply);
    }
  }

  void obey(const item& each, const v1::Control& control) {
    aftermath then;
    if (control.has_grant()) {
      link_->settle([&](outbox& out) { out.grant(control.grant(), then); });
    } else if (control.has_declare()) {
      intake_.declare(control.declare());
    } else if (control.has_bind()) {
      intake_.bind(control.bind());
    } else if (control.unbind()) {
      intake_.unbind(each.channel);
    } else if (control.has_stop()) {
      intake_.stop(control.stop());
    } else if (control.has_stopped()) {
      const exit_reason reason = from_wire(control.stopped().reason());
      std::vector<remote_watcher> watchers;
      link_->settle([&](outbox& out) {
        watchers = out.end_channel(control.stopped().channel(), reason, then);
      });
      intake_.tell_watchers(std::move(watchers), reason, control.stopped().backlog());
    } else if (control.has_spawn()) {
      spawn(each.ask, control.spawn());
    } else if (control.has_failure()) {
      answer(each.ask, tl::make_unexpected(from_wire(control.failure())));
    } else if (control.goodbye()) {
      throw error{errc::stopped, "the node has shut down"};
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
    intake_.close();
    aftermath then;
    std::vector<remote_watcher> watchers;
    link_->settle(
        [&](outbox& out) { watchers = out.end_all(why, why.code() == errc::stopped, then); });
    intake_.tell_watchers(std::move(watchers), why, {});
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
  intake intake_{ctx_, *node_, lanes_, link_};
  std::vector<any_ref> spawned_;
};

} // namespace

reader_ref spawn_reader(const std::shared_ptr<node_core>& node, std::uint64_t peer) {
  return node->parent().spawn<link_reader>(node, peer);
}

} // namespace weir::detail

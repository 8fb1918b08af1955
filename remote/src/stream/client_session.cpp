#include "node_core.hpp"
#include "session.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// How long the dial that is made at the end of the grace period may take.
constexpr std::chrono::milliseconds last_dial_time{500};

std::string shown_name(const stream_target& target) {
  return target.name.starts_with(packed_prefix) ? "packed" : target.name;
}

/// The end that dials, and dials again after a break.
class client_session final : public stream_session {
public:
  explicit client_session(const stream_target& target)
      : stream_session{target.node,
                       fmt::format("stream \"{}\" on {}", shown_name(target), target.address),
                       true},
        address_{target.address},
        redial_{std::in_place, node_->now(), node_->options().connect_timeout} {
    open_.set_name(target.name);
    open_.set_sends(target.sends);
    open_.set_receives(target.receives);
    open_.set_session(node_->new_token());
    show_as(shown_name(target), address_, open_.session());
    to_wire(target.argument, *open_.mutable_argument());
    receiving_.top_up({}, demand_window::initial);
  }

  void start() {
    const bool admitted = node_->sessions().add(shared_from_this(), {});
    const std::scoped_lock lock{mutex_};
    admitted ? dial() : fail(node_->stopped());
  }

private:
  void dial() {
    if (closed_) {
      return;
    }
    std::shared_ptr<wire::call> call;
    const auto refused =
        guarded([&] { call = node_->transport().dial(address_, wire::method::stream); });
    if (!call) {
      fail(refused.value_or(node_->stopped()));
      return;
    }
    call->start(attach(call));
    v1::StreamFrame first;
    *first.mutable_open() = open_;
    send_control(std::move(first));
  }

  void answered() override {
    open_.set_resuming(true);
    redial_.reset();
    ++answers_;
  }

  void call_broke(const error& why) override {
    if (!worth_redialling(why)) {
      fail(why);
      return;
    }
    if (!redial_) {
      redial_.emplace(node_->now(), node_->options().resume_grace);
      // A dial to a node that is cut off takes a whole `failure_timeout` to fail.
      node_->after(node_->options().resume_grace + last_dial_time,
                   [self = std::static_pointer_cast<client_session>(shared_from_this()),
                    answers = answers_, why] {
                     const std::scoped_lock lock{self->mutex_};
                     if (self->answers_ == answers && !self->closed_) {
                       self->fail(self->never_came_back(why));
                     }
                   });
    }
    if (const auto delay = redial_->next(node_->now(), node_->random())) {
      node_->after(*delay, [self = std::static_pointer_cast<client_session>(shared_from_this())] {
        const std::scoped_lock lock{self->mutex_};
        self->dial();
      });
    } else if (open_.resuming()) {
      fail(never_came_back(why));
    } else {
      fail(node_->unreachable(why));
    }
  }

  void peer_ended() override { close({}); }
  void peer_cancelled() override {}
  void ended_here(const result<void>& /*outcome*/) override {}
  void stopped_reading() override { close({}); }

  // Without a cancel, the server would take the end of the call for a break, and wait.
  void close(const result<void>& outcome) noexcept override {
    reading_ = false;
    send_control();
    stream_session::close(outcome);
  }

  std::string address_;
  v1::Open open_;
  std::optional<redial_plan> redial_;
  std::uint64_t answers_ = 0;
};

} // namespace

std::shared_ptr<stream_session> open_stream(const stream_target& target) {
  auto session = std::make_shared<client_session>(target);
  session->start();
  return session;
}

} // namespace weir::detail

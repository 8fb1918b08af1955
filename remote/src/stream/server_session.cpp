#include "server_session.hpp"

#include "node_core.hpp"
#include "session.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// The end that was dialled. After a break it can only wait.
class server_session final : public stream_session {
public:
  server_session(std::shared_ptr<node_core> node, const v1::Open& open, const stream_offer& offer,
                 amount position)
      : stream_session{std::move(node), fmt::format("stream \"{}\"", open.name()),
                       !open.session().empty()},
        resumable_{!open.session().empty()}, seekable_{offer.seekable} {
    show_as(offer.once ? "packed" : open.name(), {}, open.session());
    sending_.start_at(position);
    if (!open.sends().empty()) {
      receiving_.top_up({}, demand_window::initial);
    }
  }

  std::shared_ptr<wire::call_listener> take_over(std::shared_ptr<wire::call> call,
                                                 stream_frame first) {
    const std::scoped_lock lock{mutex_};
    if (closed_) {
      throw error{errc::interrupted, "the stream has ended"};
    }
    auto listener = attach(std::move(call));
    send_control();
    handle(std::move(first));
    return listener;
  }

private:
  void call_broke(const error& why) override {
    if (!resumable_ || !worth_redialling(why)) {
      fail(why);
      return;
    }
    node_->after(node_->options().resume_grace,
                 [self = std::static_pointer_cast<server_session>(shared_from_this()),
                  broken = generation_, why] {
                   const std::scoped_lock lock{self->mutex_};
                   if (self->generation_ == broken && !self->closed_) {
                     self->fail(self->never_came_back(why));
                   }
                 });
  }

  void peer_ended() override {}

  void peer_cancelled() override {
    end_input(
        tl::make_unexpected(error{errc::interrupted, title() + " was cancelled by its other end"}));
    close({});
  }

  // A session stays until the client confirms the end, in case that is lost on the way.
  void ended_here(const result<void>& outcome) override {
    if (!resumable_) {
      close(outcome);
    }
  }

  void stopped_reading() override {
    if (!input_end_) {
      send_control();
    }
  }

  void input_closed() override {
    if (!resumable_) {
      no_more_credit_ = true;
      writer_.wake();
      end_input(tl::make_unexpected(
          error{errc::connection_lost, title() + ": the client closed its side without an end"}));
    }
  }

  // The consumer of a seekable source should wait for this node's successor.
  void abort(const error& why) noexcept override {
    stream_session::abort(seekable_ ? error{errc::connection_lost, why.what()} : why);
  }

  bool resumable_;
  bool seekable_;
};

void check_types(const v1::Open& open, const stream_offer& offer) {
  const auto check = [&](const char* role, std::string_view offered, std::string_view asked) {
    if (offered != asked) {
      throw error{errc::wrong_type, fmt::format("it {} {}, but {} was asked for", role,
                                                offered.empty() ? "nothing" : offered,
                                                asked.empty() ? "nothing" : asked)};
    }
  };
  check("carries", offer.gives, open.receives());
  check("takes", offer.takes, open.sends());
  check("has the argument", offer.argument_type, type_in(open.argument()));
}

task<> run_offer(std::shared_ptr<const stream_offer> offer, std::shared_ptr<stream_session> session,
                 stream_request<std::string> request) {
  co_await offer->run(std::move(session), std::move(request));
}

} // namespace

std::shared_ptr<wire::call_listener> serve_stream(const std::shared_ptr<node_core>& node,
                                                  const std::shared_ptr<wire::call>& call,
                                                  std::string first_frame) {
  stream_frame first{std::move(first_frame)};
  if (!first.open) {
    throw error{errc::bad_input, "the first frame of a stream must have `open`"};
  }
  const v1::Open open = std::move(*first.open);
  if (const auto known = node->sessions().find(open.session())) {
    return static_cast<server_session&>(*known).take_over(call, std::move(first));
  }

  const auto offer = node->offers().find(open.name());
  if (open.resuming() && !(offer && offer->seekable)) {
    throw error{offer || !node->is_starting() ? errc::interrupted : errc::unreachable,
                "the node has restarted, or has given up waiting for the connection"};
  }
  if (!offer) {
    throw node->missing("stream", open.name());
  }
  check_types(open, *offer);
  if (offer->once && !node->offers().remove(open.name())) {
    throw node->missing("stream", open.name());
  }
  const amount position =
      offer->seekable && first.credit
          ? amount{first.credit->received_elements(), first.credit->received_bytes()}
          : amount{};
  const auto session = std::make_shared<server_session>(node, open, *offer, position);
  if (!node->sessions().add(session, open.session())) {
    throw node->stopped();
  }
  auto listener = session->take_over(call, std::move(first));
  node->spawn(send_and_end(
      session,
      run_offer(offer, session, {open.argument().value(), position.elements, call->caller()})));
  return listener;
}

} // namespace weir::detail

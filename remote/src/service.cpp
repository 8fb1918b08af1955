#include "service.hpp"

#include "call_counts.hpp"
#include "node_core.hpp"
#include "stream/server_session.hpp"

#include "weir/actors/trace.hpp"
#include "weir/actors/when.hpp"
#include "weir/remote/detail/outgoing.hpp"
#include "weir/remote/detail/when_done.hpp"

#include <fmt/core.h>
#include <grpc/health/v1/health.pb.h>

namespace weir::detail {
namespace {

using listener_ptr = std::shared_ptr<wire::call_listener>;

void answer(wire::call& call, const proto& reply) {
  call.send(frame_of(reply));
  call.finish();
}

void serve_health(wire::call& call, const grpc::health::v1::HealthCheckRequest& request) {
  if (!request.service().empty() && request.service() != "weir.v1.Node") {
    throw error{errc::not_found, "the node has no such service"};
  }
  grpc::health::v1::HealthCheckResponse reply;
  reply.set_status(grpc::health::v1::HealthCheckResponse::SERVING);
  answer(call, reply);
}

void serve_find(node_core& node, wire::call& call, const v1::FindRequest& request) {
  v1::ActorRef found;
  if (const auto exported = node.exports().by_name.find(request.name())) {
    found = node.pack(*exported);
  } else if (request.name().empty()) {
    found.set_address(node.address());
    found.set_incarnation(node.incarnation());
  } else {
    throw node.missing("actor", request.name());
  }
  answer(call, found);
}

void serve_describe(node_core& node, wire::call& call, const v1::FindRequest& request) {
  const auto offer = node.offers().find(request.name());
  if (!offer) {
    throw node.missing("stream", request.name());
  }
  v1::StreamTypes types;
  types.set_takes(offer->takes);
  types.set_gives(offer->gives);
  types.set_argument(offer->argument_type);
  answer(call, types);
}

task<> inspect(std::shared_ptr<const node_inspection::answerer> inspector,
               std::shared_ptr<wire::call> call, std::string request) {
  if (auto report = co_await attempt((*inspector)(std::move(request)))) {
    call->send(std::make_shared<const std::string>(std::move(*report)));
    call->finish();
  } else {
    call->finish(tl::make_unexpected(report.error()));
  }
}

void serve_inspect(node_core& node, std::shared_ptr<wire::call> call, std::string request) {
  auto inspector = node.inspectors().find({});
  if (!inspector) {
    throw error{errc::not_found, "the node has no weir::observer"};
  }
  node.spawn(inspect(std::move(inspector), std::move(call), std::move(request)));
}

/// Keeps a question waiting for room in a mailbox, until its call ends.
struct waiting_ask final : wire::call_listener {
  explicit waiting_ask(future<> sending) noexcept : admitted{std::move(sending)} {}

  void received(std::string /*bytes*/) override {}
  void ended(const result<void>& /*outcome*/) override {}

  future<> admitted;
};

v1::AskReply reply_from(future_state& outcome, const signature_codec& codec, std::size_t limit) {
  v1::AskReply reply;
  if (const proto* value = codec.reply_in(outcome)) {
    to_wire(any_argument{codec.reply_name(), std::string{serialised{*value, limit}.view()}},
            *reply.mutable_reply());
  }
  return reply;
}

listener_ptr serve_ask(node_core& node, const wire::incoming_call& incoming,
                       const v1::AskRequest& request) {
  const auto exported = request.has_token() ? node.exports().by_token.find(request.token())
                                            : node.exports().by_name.find(request.name());
  if (!exported) {
    throw request.has_token() ? error{errc::stopped, "the actor has stopped"}
                              : node.missing("actor", request.name());
  }
  const signature_codec* codec = exported->codec_for(type_in(request.message()));
  if (codec == nullptr) {
    throw error{errc::wrong_type, fmt::format("{} does not take {}", exported->actor.path(),
                                              type_in(request.message()))};
  }
  owned<letter> question =
      open_letter(*codec, request.message().value(), &intern_caller(incoming.call->caller()),
                  node.options().max_message_bytes);
  set_trace(*question,
            share_trace(trace_context::parse(request.traceparent(), request.tracestate())));
  if (request.tell()) {
    if (!exported->actor.endpoint().try_tell(question)) {
      throw exported->actor.endpoint().refusal(
          *question, exported->actor.endpoint().alive() ? errc::mailbox_full : errc::stopped);
    }
    answer(*incoming.call, v1::AskReply{});
    return nullptr;
  }
  when_done(expect_reply(*question, *codec, later(node.now(), incoming.timeout)),
            [call = incoming.call, codec,
             limit = node.options().max_message_bytes](future_state& outcome) {
              const auto failure = outcome.failure ? outcome.failure : guarded([&] {
                answer(*call, reply_from(outcome, *codec, limit));
              });
              if (failure) {
                call->finish(tl::make_unexpected(*failure));
              }
            });
  return std::make_shared<waiting_ask>(
      send_when_room(exported->actor.endpoint(), std::move(question)));
}

/// Gives a call's first frame to its method, and the rest to the listener that this returns.
class served_call final : public wire::call_listener {
public:
  served_call(std::shared_ptr<node_core> node, wire::incoming_call incoming,
              const std::shared_ptr<call_counts>& counts)
      : node_{std::move(node)}, incoming_{std::move(incoming)} {
    refuse_on_throw(
        [&] { ticket_ = call_counts::admit(counts, incoming_.connection, node_->options()); });
  }

  void received(std::string bytes) override {
    if (rest_) {
      rest_->received(std::move(bytes));
    } else if (!std::exchange(begun_, true)) {
      refuse_on_throw([&] { begin(std::move(bytes)); });
    }
  }

  void drained() override {
    if (rest_) {
      rest_->drained();
    }
  }

  void input_closed() override {
    if (rest_) {
      rest_->input_closed();
    } else if (!begun_) {
      incoming_.call->finish(
          tl::make_unexpected(error{errc::bad_input, "the call had no request"}));
    }
  }

  void ended(const result<void>& outcome) override {
    if (rest_) {
      rest_->ended(outcome);
    }
  }

private:
  void begin(std::string first) {
    switch (incoming_.method) {
    case wire::method::health:
      return serve_health(*incoming_.call, parsed<grpc::health::v1::HealthCheckRequest>(first));
    case wire::method::find:
      return serve_find(*node_, *incoming_.call, parsed<v1::FindRequest>(first));
    case wire::method::describe:
      return serve_describe(*node_, *incoming_.call, parsed<v1::FindRequest>(first));
    case wire::method::inspect:
      return serve_inspect(*node_, incoming_.call, std::move(first));
    case wire::method::ask:
      rest_ = serve_ask(*node_, incoming_, parsed<v1::AskRequest>(first));
      return;
    case wire::method::stream:
      rest_ = serve_stream(node_, incoming_.call, std::move(first));
      return;
    case wire::method::link:
      rest_ = node_->links().accept(parsed<v1::LinkFrame>(first).hello(), incoming_.call);
      return;
    }
  }

  template <std::invocable Step>
  void refuse_on_throw(Step step) {
    if (auto refusal = guarded(step)) {
      begun_ = true;
      incoming_.call->finish(tl::make_unexpected(std::move(*refusal)));
    }
  }

  std::shared_ptr<node_core> node_;
  wire::incoming_call incoming_;
  std::shared_ptr<void> ticket_;
  listener_ptr rest_;
  bool begun_ = false;
};

} // namespace

std::function<void(wire::incoming_call)> make_service(std::shared_ptr<node_core> node) {
  return [node = std::move(node),
          counts = std::make_shared<call_counts>()](wire::incoming_call incoming) {
    const auto call = incoming.call;
    call->start(std::make_shared<served_call>(node, std::move(incoming), counts));
  };
}

} // namespace weir::detail

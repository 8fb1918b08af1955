#include "link.hpp"

#include "node_core.hpp"

#include "weir/actors/detail/inspection.hpp"

#include <fmt/core.h>

namespace weir::detail {

/// Hears one of the link's calls.
class link::leg final : public wire::call_listener {
public:
  leg(std::shared_ptr<link> owner, std::shared_ptr<wire::call> call, bool greeted)
      : link_{std::move(owner)}, call_{std::move(call)}, greeted_{greeted} {}

  void received(std::string bytes) override {
    const std::scoped_lock lock{*link_->mutex_};
    if (greeted_) {
      link_->arrived(std::move(bytes));
      return;
    }
    v1::LinkFrame first;
    greeted_ = true;
    if (!parse(first, bytes) || !link_->greet(first.hello(), call_)) {
      link_->lose_locked({errc::connection_lost, "the node has lost its side of the link"});
    }
    link_->flush();
  }

  void drained() override {
    const std::scoped_lock lock{*link_->mutex_};
    if (call_ == link_->sends_on_) {
      link_->flush_unless_corked();
    }
  }

  void input_closed() override { call_->finish(); }

  void ended(const result<void>& outcome) override {
    const error why =
        outcome ? error{errc::connection_lost, "the node closed the link"} : outcome.error();
    const std::scoped_lock lock{*link_->mutex_};
    std::erase(link_->calls_, call_);
    greeted_ ? link_->lose_locked({errc::connection_lost, why.what()}) : link_->dial_failed(why);
  }

private:
  std::shared_ptr<link> link_;
  std::shared_ptr<wire::call> call_;
  bool greeted_;
};

// A ref proves that its node was up once, so the wait is that of a break, not of a first dial.
link::link(std::shared_ptr<node_core> node, std::uint64_t peer, std::string address,
           reader_ref reader, peer_mutex mutex)
    : node_{std::move(node)}, peer_{peer}, address_{std::move(address)}, reader_{std::move(reader)},
      epoch_{node_->random()}, mutex_{std::move(mutex)}, outbox_{reader_.endpoint()},
      redial_{node_->now(), node_->options().resume_grace} {
}

void link::dial() {
  const std::scoped_lock lock{*mutex_};
  if (lost() || sends_on_) {
    return;
  }
  std::shared_ptr<wire::call> call;
  const auto refused =
      guarded([&] { call = node_->transport().dial(address_, wire::method::link); });
  if (!call) {
    // Not at once: the sender needs a live link to leave its message with, or it would make
    // another.
    node_->after({}, [self = shared_from_this(),
                      why = error{errc::unreachable, refused.value_or(node_->stopped()).what()}] {
      self->lose(why);
    });
    return;
  }
  calls_.push_back(call);
  call->start(std::make_shared<leg>(shared_from_this(), call, false));
  send_hello(*call);
}

std::shared_ptr<wire::call_listener> link::accept(const v1::Hello& hello,
                                                  const std::shared_ptr<wire::call>& call) {
  const std::scoped_lock lock{*mutex_};
  if (lost() || !greet(hello, call)) {
    lose_locked({errc::connection_lost, "the node has lost its side of the link"});
    return nullptr;
  }
  calls_.push_back(call);
  send_hello(*call);
  flush();
  return std::make_shared<leg>(shared_from_this(), call, true);
}

void link::send_hello(wire::call& call) const {
  v1::LinkFrame frame;
  v1::Hello& hello = *frame.mutable_hello();
  hello.set_address(node_->address());
  hello.set_incarnation(node_->incarnation());
  hello.set_epoch(epoch_);
  hello.set_to_incarnation(peer_);
  call.send(frame_of(frame));
}

bool link::greet(const v1::Hello& hello, const std::shared_ptr<wire::call>& call) {
  const std::string& name = intern_caller(call->caller());
  if (peer_epoch_) {
    return *peer_epoch_ == hello.epoch() && caller_ == &name;
  }
  peer_epoch_ = hello.epoch();
  caller_ = &name;
  sends_on_ = lost() ? nullptr : call;
  return true;
}

void link::dial_failed(const error& why) {
  if (sends_on_) {
    return; // The peer has dialled this node meanwhile.
  }
  if (const auto delay =
          worth_redialling(why) ? redial_.next(node_->now(), node_->random()) : std::nullopt) {
    node_->after(*delay, [self = shared_from_this()] { self->dial(); });
  } else {
    lose_locked({why.code() == errc::stopped ? errc::stopped : errc::unreachable, why.what()});
  }
}

void link::arrived(std::string bytes) {
  if (lost()) {
    return;
  }
  const std::size_t limit = node_->options().max_buffered_bytes;
  if (unread_bytes_.fetch_add(bytes.size(), std::memory_order_relaxed) > limit) {
    lose_locked({errc::limit_exceeded,
                 fmt::format("it has sent more than the max_buffered_bytes of {}", limit)});
    return;
  }
  reader_.tell(frame_arrived{{}, shared_from_this(), std::move(bytes)});
}

// Each write wakes threads on both nodes, which costs as much as a few hundred messages. So a
// handler that floods the link is left to go on. The node's actor, woken from there, runs as soon
// as that handler's turn ends, or else within two ticks, just as a local receiver would.
void link::cork() {
  if (running_actor == nullptr) {
    return;
  }
  corked_ = true;
  look_inside(node_->actor().endpoint(), [self = shared_from_this()](void* /*node*/) {
    self->settle([](outbox& /*out*/) {});
  });
}

void link::flush() {
  writing_ = sends_on_ && outbox_.has_frames();
  if (writing_) {
    for (std::string& each : outbox_.take_frames()) {
      sends_on_->send(std::make_shared<const std::string>(std::move(each)));
    }
  }
}

void link::lose(const error& why) {
  const std::scoped_lock lock{*mutex_};
  lose_locked(why);
}

void link::say_goodbye() {
  const std::scoped_lock lock{*mutex_};
  if (const auto call = sends_on_) {
    v1::Control goodbye;
    goodbye.set_goodbye(true);
    outbox_.put_control(goodbye);
    flush();
    // Cancelling a second call could overtake what was sent on the first.
    calls_.clear();
    call->finish();
  }
  lose_locked({errc::connection_lost, node_->stopped().what()});
}

void link::lose_locked(const error& why) {
  if (lost()) {
    return;
  }
  sends_on_ = nullptr;
  for (const auto& each : std::exchange(calls_, {})) {
    each->cancel();
  }
  reader_.tell(link_lost{
      {},
      shared_from_this(),
      error{why.code(), fmt::format("the link to {} was lost: {}", address_, why.what())}});
  lost_.store(true, std::memory_order_release);
}

bool link::has_backlog() const {
  const std::scoped_lock lock{*mutex_};
  return !lost() && outbox_.bytes() > 0;
}

void link::send_reply(std::uint64_t ask, const result<const proto*>& reply) {
  std::optional<serialised> bytes;
  const auto failure = !reply ? reply.error() : guarded([&] {
    if (*reply != nullptr) {
      bytes.emplace(**reply, node_->options().max_message_bytes);
    }
  });
  respond([&](outbox& out) {
    if (failure) {
      v1::Control control;
      to_wire(*failure, node_->address(), *control.mutable_failure());
      out.put_control(control, nullptr, ask);
    } else {
      out.put_reply(ask, bytes ? bytes->view() : std::string_view{});
    }
  });
}

void link::lose_if_unread() {
  if (outbox_.bytes() / 2 > node_->options().max_buffered_bytes) {
    lose_locked({errc::limit_exceeded, "it does not read its replies"});
  }
}

future<v1::ActorRef> link::spawn(const v1::Spawn& request) {
  auto [reply, outcome] = make_promise<v1::ActorRef>();
  v1::Control control;
  *control.mutable_spawn() = request;
  promise<v1::ActorRef>& answer = reply;
  aftermath then;
  send([&](outbox& out) {
    out.put_control(
        control, nullptr,
        out.add_ask({std::move(answer).share(), &codec_for<v1::ActorRef(v1::Spawn)>}, then));
  });
  answer.fail({errc::unreachable, "the link to " + address_ + " was lost"});
  return std::move(outcome);
}

} // namespace weir::detail

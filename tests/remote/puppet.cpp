#include "puppet.hpp"

#include <google/protobuf/text_format.h>

namespace cast {
namespace {

const auto lost = tl::make_unexpected(weir::error{weir::errc::connection_lost, "cut"});

class strings final : public weir::wire::transport {
public:
  explicit strings(puppet& owner) : owner_{owner} {}

  std::string listen() override { return "node:1"; }
  void serve(std::function<void(weir::wire::incoming_call)> accept) override {
    owner_.accept = std::move(accept);
  }

  std::shared_ptr<weir::wire::call> dial(const std::string& address,
                                         weir::wire::method /*which*/) override {
    if (address != puppet::address) {
      throw weir::error{weir::errc::invalid_argument, "a malformed address"};
    }
    return owner_.accept ? owner_.lines.emplace_back(std::make_shared<line>()) : nullptr;
  }

  void close(weir::duration /*patience*/) noexcept override { owner_.accept = nullptr; }

private:
  puppet& owner_;
};

void read_text(const std::string& text, google::protobuf::Message& into) {
  if (!google::protobuf::TextFormat::ParseFromString(text, &into)) {
    throw std::logic_error{"not valid text format: " + text};
  }
}

} // namespace

void line::say(const std::string& bytes) {
  if (listener_ && !input_closed_) {
    listener_->received(bytes);
  }
}

void line::close_input() {
  if (listener_ && !std::exchange(input_closed_, true)) {
    listener_->input_closed();
  }
}

void line::end(const weir::result<void>& how) {
  if (const auto hearer = std::exchange(listener_, nullptr)) {
    hearer->ended(how);
  }
}

bool line::catch_up() {
  if (listener_ && outcome) {
    end(*outcome);
    return true;
  }
  if (listener_ && reads && std::exchange(unsent_, 0) > 0) {
    listener_->drained();
    return true;
  }
  return false;
}

void line::start(std::shared_ptr<weir::wire::call_listener> listener) {
  listener_ = std::move(listener);
}

void line::send(weir::wire::frame bytes) {
  unsent_ += bytes->size() + 1;
  heard.push_back(*bytes);
}

void line::finish(weir::result<void> how) {
  outcome = outcome.value_or(std::move(how));
}

void line::cancel() {
  finish(lost);
}

puppet::puppet(const weir::node_options& options)
    : node{world.root(), options, std::make_unique<strings>(*this)},
      desk{world.spawn<clerk>({.mailbox = {.capacity = 1}}, node)}, packed_desk{node.pack(desk)} {
  offer_all(node);
  node.expose("clerk", desk);
}

puppet::~puppet() {
  desk.kill();
  for (const auto& each : lines) {
    each->end(lost);
  }
  world.shutdown();
  for (const auto& each : lines) {
    each->end(lost);
  }
}

line& puppet::call(weir::wire::method which) {
  const auto made = lines.emplace_back(std::make_shared<line>());
  accept({which, made, "puppet", 5s});
  return *made;
}

line& puppet::link(std::uint64_t epoch) {
  weir::v1::LinkFrame frame;
  weir::v1::Hello& hello = *frame.mutable_hello();
  hello.set_address(address);
  hello.set_incarnation(incarnation);
  hello.set_epoch(epoch);
  hello.set_to_incarnation(packed_desk.incarnation());
  line& made = call(weir::wire::method::link);
  made.say(frame.SerializeAsString());
  return made;
}

weir::v1::ActorRef puppet::far_clerk() const {
  weir::v1::ActorRef made = packed_desk;
  made.set_address(address);
  made.set_incarnation(incarnation);
  made.set_token("far");
  return made;
}

void puppet::settle() {
  for (bool busy = true; std::exchange(busy, false);) {
    world.settle();
    for (const auto& each : std::vector{lines}) {
      busy = each->catch_up() || busy;
    }
  }
}

std::string control(const std::string& text, std::uint64_t channel, std::uint64_t ask) {
  weir::v1::LinkFrame frame;
  weir::v1::Item& item = *frame.add_items();
  item.set_channel(channel);
  item.set_ask(ask);
  read_text(text, *item.mutable_control());
  return frame.SerializeAsString();
}

std::string message(std::uint64_t channel, std::uint64_t type, const std::string& payload,
                    std::uint64_t ask) {
  weir::v1::LinkFrame frame;
  weir::v1::Item& item = *frame.add_items();
  item.set_channel(channel);
  item.set_type(type);
  item.set_ask(ask);
  item.set_timeout_microseconds(ask == 0 ? 0 : 5'000'000);
  item.set_payload(payload);
  return frame.SerializeAsString();
}

std::string bind_to(std::uint64_t channel, const std::string& token) {
  weir::v1::LinkFrame frame;
  weir::v1::Bind& request = *frame.add_items()->mutable_control()->mutable_bind();
  request.set_channel(channel);
  request.set_token(token);
  return frame.SerializeAsString();
}

std::string declarations() {
  return control("declare { message: 'cast.Number' }")
         + control("declare { message: 'cast.Recall' reply: 'cast.Numbers' }")
         + control("declare { message: 'cast.Job' reply: 'cast.Number' }")
         + control("declare { message: 'cast.TimeLeft' reply: 'cast.Number' }")
         + control("declare { message: 'cast.Order' }");
}

std::string stream_frame(const std::string& text) {
  weir::v1::StreamFrame frame;
  read_text(text, frame);
  return frame.SerializeAsString();
}

std::string opening(const std::string& name, const std::string& more) {
  return stream_frame(
      "open { name: '" + name + "' receives: 'cast.Number' "
      + (name == "count" ? "" : "sends: 'cast.Number' ")
      + (name == "sum" ? "" : "argument { [type.googleapis.com/cast.Number] { value: 100 } } ")
      + more + "}");
}

} // namespace cast

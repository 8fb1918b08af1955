#include "node_core.hpp"

#include "address.hpp"
#include "link/proxy.hpp"
#include "service.hpp"

#include "weir/actors/blocking.hpp"
#include "weir/actors/detail/supervised.hpp"
#include "weir/streams/hop.hpp"

#include <fmt/core.h>
#include <openssl/rand.h>

namespace weir::detail {
namespace {

/// How long a stopping node waits for each of its two kinds of backlog to leave.
constexpr std::chrono::seconds flush_patience{2};

constexpr std::chrono::seconds starting_time{1};

class node_actor {
public:
  using protocol = weir::protocol<void(errand)>;

  node_actor(context& ctx, std::shared_ptr<node_core> core) : ctx_{ctx}, core_{std::move(core)} {}

  ~node_actor() {
    core_->retire();
    core_->transport().close(duration::zero());
  }

  void on(errand asked) { ctx_.after(asked.delay, std::move(asked.then)); }

  task<> on_stop() {
    const time_point give_up = now() + flush_patience;
    while (core_->links().has_backlog() && now() < give_up) {
      co_await sleep(std::chrono::milliseconds{2});
    }
    core_->retire();
    co_await blocking([core = core_] { core->transport().close(flush_patience); });
  }

private:
  context& ctx_;
  std::shared_ptr<node_core> core_;
};

} // namespace

template <>
inline constexpr std::string_view type_name<node_actor> = "node";

std::shared_ptr<node_core> node_core::start(context& owner, const node_options& options,
                                            std::unique_ptr<wire::transport> transport) {
  if (!options.advertise.empty()) {
    static_cast<void>(host_and_port{options.advertise});
  }
  auto core = std::make_shared<node_core>(options, std::move(transport));
  core->actor_ = owner.spawn<node_actor>(core);
  core->incarnation_ = core->random() | 1U;
  core->started_ = core->now();
  try {
    core->address_ = advertised(options, core->transport_->listen());
    core->transport_->serve(make_service(core));
  } catch (...) {
    core->actor_.kill();
    throw;
  }
  return core;
}

context& node_core::parent() const noexcept {
  return context_of(actor_.endpoint());
}

std::string node_core::new_token() {
  std::string token(16, '\0');
  if (::RAND_bytes(reinterpret_cast<unsigned char*>(token.data()), static_cast<int>(token.size()))
      != 1) {
    throw error{errc::io, "the system gave no random bytes"};
  }
  return token;
}

void node_core::after(duration delay, std::function<void()> then) const {
  actor_.tell(errand{{}, delay, std::move(then)});
}

void node_core::spawn(task<> work) const {
  static_cast<void>(guarded([&] { spawn_task(parent(), std::move(work)); }));
}

v1::ActorRef node_core::pack(const exported_actor& exported) const {
  v1::ActorRef packed;
  packed.set_address(address_);
  packed.set_incarnation(incarnation_);
  packed.set_token(exported.token);
  packed.set_path(exported.actor.path());
  for (const signature_codec* each : exported.codec->signatures) {
    *packed.add_protocol() = signature_of(*each);
  }
  return packed;
}

v1::ActorRef node_core::pack(const any_ref& actor, const protocol_codec& codec) const {
  if (const v1::ActorRef* original = packed_form(actor.endpoint())) {
    return *original;
  }
  return pack(*exports_->add(actor, codec, new_token()));
}

bool node_core::is_starting() const noexcept {
  return now() - started_ < starting_time;
}

error node_core::missing(std::string_view kind, std::string_view name) const {
  return {is_starting() ? errc::unreachable : errc::not_found,
          fmt::format("the node has no {} named \"{}\"", kind, name)};
}

error node_core::stopped() const {
  return {errc::stopped, fmt::format("the node at {} has shut down", address_)};
}

error node_core::unreachable(const error& last) const {
  return {errc::unreachable,
          fmt::format("no answer within {}: {}", to_string(options_.connect_timeout), last.what())};
}

void node_core::retire() {
  sessions_.close(stopped());
  links_.close();
  exports_->close();
  offers_.close();
  factories_.close();
  inspectors_.close();
}

} // namespace weir::detail

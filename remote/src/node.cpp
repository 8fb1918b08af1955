#include "weir/remote/node.hpp"

#include "grpc/grpc_transport.hpp"
#include "node_core.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

// glibc gives the top of a heap back to the kernel once 128 KiB of it is free, so every large frame
// would be paged in afresh. Freeing one larger block raises that threshold to twice its size,
// unless the program has set its own (see "dynamic mmap threshold" in mallopt(3)).
void keep_frames_paged_in() {
  void* volatile block = ::operator new(std::size_t{6} * 1024 * 1024);
  ::operator delete(block);
}

} // namespace

node::node(context& owner, const node_options& options)
    : node{owner, options,
           detail::make_grpc_transport(options, detail::endpoint_of(owner).engine())} {
}

node::node(context& owner, const node_options& options, std::unique_ptr<wire::transport> transport)
    : core_{detail::node_core::start(owner, options, std::move(transport))} {
  keep_frames_paged_in();
}

const std::string& node::address() const noexcept {
  return core_->address();
}

const node_options& node::options() const noexcept {
  return core_->options();
}

peer node::peer(std::string address) const {
  return {core_, std::move(address)};
}

void node::withdraw(const std::string& name) const {
  core_->exports().by_name.remove(name);
  core_->offers().remove(name);
  core_->factories().remove(name);
}

future<exit_reason> node::stop() const {
  core_->actor().stop(exit_reason::shutdown());
  return core_->actor().stopped();
}

void node::expose(const std::string& name, const any_ref& actor,
                  const detail::protocol_codec& codec) const {
  if (name.empty()) {
    throw error{errc::invalid_argument, "an exposed actor needs a name"};
  }
  core_->exports().add_name(name,
                            core_->exports().add(actor, codec, detail::node_core::new_token()));
}

void node::add_offer(const std::string& name, detail::stream_offer made) const {
  core_->offers().add(name, std::make_shared<const detail::stream_offer>(std::move(made)));
}

void node::add_factory(const std::string& name, detail::actor_factory factory) const {
  core_->factories().add(name, std::make_shared<const detail::actor_factory>(std::move(factory)));
}

v1::ActorRef node::pack(const any_ref& actor, const detail::protocol_codec& codec) const {
  return core_->pack(actor, codec);
}

v1::StreamRef node::pack_offer(detail::stream_offer made) const {
  const std::string token = detail::node_core::new_token();
  v1::StreamRef packed;
  packed.set_address(address());
  packed.set_name(
      fmt::format("{}{:02x}", detail::packed_prefix,
                  fmt::join(std::vector<std::uint8_t>{token.begin(), token.end()}, "")));
  made.once = true;
  add_offer(packed.name(), std::move(made));
  core_->after(core_->options().stream_ref_lifetime,
               [core = core_, name = packed.name()] { core->offers().remove(name); });
  return packed;
}

detail::endpoint_ptr node::unpack(const v1::ActorRef& packed, const detail::protocol_codec& codec,
                                  find_options options) const {
  return core_->links().unpack(packed, codec, options);
}

std::optional<std::string_view> caller() {
  const std::string* name = detail::caller_in_hand();
  return name != nullptr ? std::optional<std::string_view>{*name} : std::nullopt;
}

} // namespace weir

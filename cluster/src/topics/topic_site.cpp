#include "weir/cluster/detail/topic_site.hpp"

#include "core.hpp"
#include "services/beacon.hpp"
#include "services/listings.hpp"

#include "weir/actors/when.hpp"

namespace weir::detail {
namespace {

/// One whose link breaks meanwhile is not waited for again until its lease could have run out.
task<> wait_for_relay(std::shared_ptr<listed_relay> relay, future<> admitted, duration lease) {
  if (!co_await std::move(admitted).as_result()) {
    relay->suspect_until = now() + lease * 2;
  }
}

} // namespace

void topic_site::publish(unpacker unpack, const letter_maker& copy) const {
  for (const auto& each : core->topics.relays(*this, unpack)) {
    each->actor.endpoint().tell(copy());
  }
}

task<> topic_site::send(topic_site site, unpacker unpack, letter_maker copy) {
  std::vector<task<>> waits;
  for (const auto& each : site.core->topics.relays(site, unpack)) {
    endpoint& relay = each->actor.endpoint();
    owned<letter> message = copy();
    if (relay.try_tell(message)) {
      continue;
    }
    if (now() < each->suspect_until.load()) {
      relay.bury(std::move(message), errc::unreachable);
    } else {
      waits.push_back(wait_for_relay(each, send_when_room(relay, std::move(message)),
                                     site.core->options.lease));
    }
  }
  if (!waits.empty()) {
    co_await when_all(std::move(waits));
  }
}

const node& topic_site::self() const noexcept {
  return core->self;
}

context& topic_site::parent() const noexcept {
  return core->parent();
}

std::shared_ptr<void> topic_site::relay(const std::type_info& type,
                                        const std::function<std::shared_ptr<void>()>& make) const {
  return core->shared(folder + type.name(), false, make);
}

topic_listing::topic_listing(topic_site site, any_ref relay, v1::ActorRef packed)
    : site_{std::move(site)}, relay_{std::move(relay)}, packed_{std::move(packed)},
      key_{replica_key(site_.folder, site_.self().address(), packed_)} {
}

topic_listing::~topic_listing() {
  site_.core->lister().tell(retire_relay{{}, key_, relay_});
}

task<> topic_listing::announce() {
  cluster_core& core = *site_.core;
  co_await list_in(core, site_.folder, relay_, packed_);
  // A member that joins after this has the record before it has its own.
  if (const auto listed = core.view->find(key_); listed && listed->revision != announced_) {
    co_await await_all_heard(core, listed->revision, lease_times{core.options.lease}.ttl);
    announced_ = listed->revision;
  }
}

} // namespace weir::detail

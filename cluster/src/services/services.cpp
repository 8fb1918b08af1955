#include "beacon.hpp"
#include "core.hpp"
#include "listings.hpp"

#include "weir/actors/engine.hpp"
#include "weir/actors/when.hpp"
#include "weir/cluster/cluster.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

using detail::cluster_core;
using detail::follower;
using detail::listing;
using detail::record;
using detail::service_folder;

/// How long a replica may take to answer before the next is tried beside it.
constexpr std::chrono::milliseconds head_start{250};

std::vector<listing> listed(const cluster_core& core, const std::string& name) {
  std::vector<listing> found;
  std::ranges::transform(core.view->list(service_folder(name)), std::back_inserter(found),
                         detail::listing_in);
  return found;
}

task<> follow_hosts(std::shared_ptr<cluster_core> core, std::string folder,
                    std::function<void(const peer&)> added,
                    std::function<void(const std::string&)> removed) {
  follower records{core->view, std::move(folder)};
  for (;;) {
    for (const record& each : co_await records.next()) {
      const listing found = detail::listing_in(each);
      each.erased || found.leaving ? removed(found.address) : added(core->self.peer(found.address));
    }
  }
}

generator<std::vector<listing>> changing(std::shared_ptr<cluster_core> core, std::string name) {
  follower records{core->view, service_folder(name)};
  co_await records.next();
  for (;;) {
    co_yield listed(*core, name);
    while ((co_await records.next()).empty()) {
    }
  }
}

/// Never finishes unless the member answers.
task<peer> answering(peer host, duration delay) {
  co_await sleep(delay);
  if (!co_await attempt(detail::hail(host))) {
    co_await sleep(forever);
  }
  co_return host;
}

task<peer> pick(std::shared_ptr<cluster_core> core, std::string name, duration patience,
                std::size_t turn) {
  const time_point give_up = later(now(), patience);
  follower records{core->view, service_folder(name)};
  for (;;) {
    records.take();
    std::vector<listing> replicas = listed(*core, name);
    if (!std::ranges::all_of(replicas, &listing::leaving)) {
      std::erase_if(replicas, std::mem_fn(&listing::leaving));
    }
    std::vector<task<peer>> tries;
    tries.reserve(replicas.size());
    for (std::size_t each = 0; each < replicas.size(); ++each) {
      tries.push_back(answering(core->self.peer(replicas[(turn + each) % replicas.size()].address),
                                head_start * static_cast<int>(each)));
    }
    try_future<> changed = records.news().until(give_up).as_result();
    if (tries.empty()) {
      static_cast<void>(co_await std::move(changed));
    } else if (auto first = co_await when_any(when_any(std::move(tries)), std::move(changed));
               first.index() == 0) {
      co_return std::get<0>(first).second;
    }
    if (now() >= give_up) {
      throw error{errc::unreachable, fmt::format("no replica of \"{}\" answered within {}", name,
                                                 to_string(patience))};
    }
  }
}

} // namespace

void cluster::check_service_name(const std::string& name) {
  static_cast<void>(service_folder(name));
}

future<> cluster::list_stream(const std::string& name) const {
  return detail::list_in(*core_, service_folder(name), {}, {});
}

future<> cluster::list_actor(const std::string& name, const any_ref& actor,
                             const v1::ActorRef& packed) const {
  return detail::list_in(*core_, service_folder(name), actor, packed);
}

future<> cluster::unlist(const std::string& name) const {
  check_service_name(name);
  return detail::unlist_from(*core_, name);
}

std::vector<listing> cluster::listings(const std::string& name) const {
  return listed(*core_, name);
}

source<std::vector<listing>> cluster::follow_listings(const std::string& name) const {
  return from_generator([core = core_, name] { return changing(core, name); });
}

detail::peer_picker cluster::picker(const std::string& name, route_options options) const {
  const auto turn = std::static_pointer_cast<std::atomic<std::size_t>>(
      core_->shared("turn/" + service_folder(name), true, [&] {
        return std::make_shared<std::atomic<std::size_t>>(
            core_->actor().endpoint().engine().random());
      }));
  return
      [core = core_, name, options, turn] { return pick(core, name, options.patience, ++*turn); };
}

void cluster::track(const std::string& name, std::function<void(const peer&)> added,
                    std::function<void(const std::string&)> removed) const {
  detail::spawn_task(
      parent(), follow_hosts(core_, service_folder(name), std::move(added), std::move(removed)));
}

std::string cluster::key_of(const detail::route_target& target) {
  return fmt::format("{}{}/{}", service_folder(target.name), target.options.idempotent,
                     target.options.patience.count());
}

} // namespace weir

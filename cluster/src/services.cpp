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

/// How long a replica may take to answer before the next is tried beside it.
constexpr std::chrono::milliseconds head_start{250};

std::string service_folder(const std::string& name) {
  return detail::folder_of(detail::audience_kind::any_replica, name);
}

std::vector<listing> listed(const cluster_core& core, const std::string& name) {
  std::vector<listing> found;
  std::ranges::transform(core.view->list(service_folder(name)), std::back_inserter(found),
                         detail::listing_in);
  return found;
}

/// The keys that a member has under one folder. Only the member's actor uses it.
using own_keys = std::set<std::string>;

std::shared_ptr<own_keys> keys_of(cluster_core& core) {
  return std::static_pointer_cast<own_keys>(
      core.shared("own keys", true, [] { return std::make_shared<own_keys>(); }));
}

/// Runs `work` in the member's actor, and gives its outcome.
future<> in_member(const std::shared_ptr<cluster_core>& core, callback<context&> work) {
  auto [done, outcome] = detail::make_promise_at<void>(core->actor().endpoint());
  if (core->leaving()) {
    done.fail(detail::has_left());
  } else {
    core->actor().tell(detail::chore{{}, [reply = std::move(done), work](context& ctx) mutable {
                                       return detail::fulfil_later(std::move(reply), work(ctx));
                                     }});
  }
  return std::move(outcome);
}

task<> unlist_when_stopped(std::shared_ptr<cluster_core> core, std::string key, any_ref actor) {
  co_await actor.stopped();
  keys_of(*core)->erase(key);
  static_cast<void>(core->keep(key, std::nullopt));
}

future<> list(const std::shared_ptr<cluster_core>& core, const std::string& folder,
              const any_ref& actor, const v1::ActorRef& packed) {
  v1::ReplicaRecord replica;
  replica.set_address(core->self.address());
  if (actor) {
    *replica.mutable_actor() = packed;
  }
  // An actor's key comes from its path, which is its own on its node, so listing it twice is once.
  const std::string key =
      fmt::format("{}{}/{}@{}", folder, replica.address(), packed.path(), packed.address());
  return in_member(core, [core, key, actor, value = replica.SerializeAsString()](context& ctx) {
    keys_of(*core)->insert(key);
    future<> listed = core->keep(key, value);
    if (actor) {
      ctx.launch(unlist_when_stopped(core, key, actor), key);
    }
    return listed;
  });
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
  if (!co_await attempt(host.find<protocol<>>(detail::beacon_name))) {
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
    const std::vector<listing> replicas = listed(*core, name);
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

future<> cluster::list_stream(const std::string& name) const {
  return list(core_, service_folder(name), {}, {});
}

future<> cluster::list_actor(detail::audience_kind audience, const std::string& name,
                             const any_ref& actor, const v1::ActorRef& packed) const {
  return list(core_, detail::folder_of(audience, name), actor, packed);
}

future<> cluster::unlist(const std::string& name) const {
  return in_member(core_,
                   [core = core_, name, folder = service_folder(name)](context& ctx) -> task<> {
                     std::vector<future<>> gone;
                     bool is_stream = false;
                     std::erase_if(*keys_of(*core), [&](const std::string& key) {
                       if (key.starts_with(folder)) {
                         is_stream = key.ends_with("/@");
                         ctx.cancel(key);
                         gone.push_back(core->keep(key, std::nullopt));
                       }
                       return key.starts_with(folder);
                     });
                     co_await when_all(std::move(gone));
                     if (is_stream) {
                       core->self.withdraw(name);
                     }
                   });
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
  core_->actor().tell(
      detail::chore{{},
                    [core = core_, folder = service_folder(name), added = std::move(added),
                     removed = std::move(removed)](context& /*ctx*/) -> task<> {
                      follower records{core->view, folder};
                      for (;;) {
                        for (const record& each : co_await records.next()) {
                          const std::string address = detail::listing_in(each).address;
                          each.erased ? removed(address) : added(core->self.peer(address));
                        }
                      }
                    }});
}

std::string cluster::key_of(const detail::route_target& target) {
  return fmt::format("{}{}/{}", detail::folder_of(target.audience, target.name),
                     target.options.idempotent, target.options.patience.count());
}

} // namespace weir

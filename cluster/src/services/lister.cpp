#include "lister.hpp"

#include "beacon.hpp"
#include "core.hpp"
#include "listings.hpp"

#include "weir/actors/when.hpp"

namespace weir::detail {
namespace {

/// Its answer is no dead letter if the caller does not wait for it.
template <class Request>
future<> ask_lister(const cluster_core& core, Request request) {
  auto [done, outcome] = make_promise_at<void>(core.lister().endpoint());
  core.lister().forward(std::move(request), std::move(done));
  return std::move(outcome);
}

} // namespace

class replica_lister {
public:
  using protocol = lister_ref::protocol;

  replica_lister(context& ctx, std::shared_ptr<cluster_core> core) noexcept
      : ctx_{ctx}, core_{std::move(core)} {}

  void on(list_replica asked, promise<void> done) {
    if (core_->leaving()) {
      done.fail(has_left());
      return;
    }
    has_subscribed_ = has_subscribed_ || asked.key.starts_with(keys::topics);
    has_served_ = has_served_ || (asked.actor && asked.key.starts_with(keys::services));
    ctx_.launch(
        fulfil_later(std::move(done), core_->keep(asked.key, asked.replica.SerializeAsString())));
    if (asked.actor) {
      ctx_.launch(unlist_when_stopped(asked.key, asked.actor), asked.key);
    }
    listed_.insert_or_assign(std::move(asked.key), std::move(asked.replica));
  }

  void on(const unlist_service& asked, promise<void> done) {
    const std::string folder = service_folder(asked.name);
    const bool is_stream = listed_.contains(replica_key(folder, core_->self.address(), {}));
    ctx_.launch(
        fulfil_later(std::move(done), withdraw(unlist(folder), is_stream ? asked.name : "")));
  }

  void on(retire_relay asked) {
    listed_.erase(asked.key);
    ctx_.cancel(asked.key);
    ctx_.launch(stop_when_forgotten(core_->keep(asked.key, std::nullopt), std::move(asked.relay)));
  }

  void on(discourage_use /*notice*/) {
    for (auto& [key, replica] : listed_) {
      if (key.starts_with(keys::services)) {
        replica.set_leaving(true);
        static_cast<void>(core_->keep(key, replica.SerializeAsString()));
      }
    }
  }

  task<> on(retire_services /*asked*/) {
    const duration patience = core_->options.lease / 3;
    co_await when_all(retire_replicas(patience), retire_relays(patience));
  }

private:
  task<> retire_relays(duration patience) {
    if (!has_subscribed_) {
      co_return;
    }
    if (co_await attempt(timeout(patience, when_all(unlist(keys::topics))))) {
      co_await await_all_heard(*core_, core_->view->revision(), patience);
    }
  }

  task<> retire_replicas(duration patience) {
    // With the registry out of reach the others cannot hear of it, so there is nothing to wait for.
    if (!co_await attempt(timeout(patience, when_all(unlist(keys::services)))) || !has_served_) {
      co_return;
    }
    std::vector<task<>> waits;
    for (const peer& other : other_members(*core_)) {
      waits.push_back(await_no_use(other, core_->self.address(), patience));
    }
    co_await when_all(std::move(waits));
  }

  // Until then it takes, and drops, what those who have yet to hear still send to it.
  task<> stop_when_forgotten(future<> unlisted, any_ref relay) const {
    static_cast<void>(co_await std::move(unlisted).as_result());
    co_await sleep(lease_times{core_->options.lease}.ttl);
    relay.stop();
  }

  task<> unlist_when_stopped(std::string key, any_ref actor) {
    co_await actor.stopped();
    listed_.erase(key);
    static_cast<void>(core_->keep(key, std::nullopt));
  }

  std::vector<future<>> unlist(const std::string& folder) {
    std::vector<future<>> gone;
    for (auto each = listed_.lower_bound(folder);
         each != listed_.end() && each->first.starts_with(folder); each = listed_.erase(each)) {
      ctx_.cancel(each->first);
      gone.push_back(core_->keep(each->first, std::nullopt));
    }
    return gone;
  }

  task<> withdraw(std::vector<future<>> unlisted, std::string stream) const {
    co_await when_all(std::move(unlisted));
    if (!stream.empty()) {
      core_->self.withdraw(stream);
    }
  }

  context& ctx_;
  std::shared_ptr<cluster_core> core_;
  std::map<std::string, v1::ReplicaRecord> listed_;
  bool has_subscribed_ = false;
  bool has_served_ = false; // A router may not have heard yet that a replica has stopped.
};

lister_ref spawn_lister(context& parent, std::shared_ptr<cluster_core> core) {
  return parent.spawn<replica_lister>(std::move(core));
}

future<> list_in(const cluster_core& core, const std::string& folder, const any_ref& actor,
                 const v1::ActorRef& packed) {
  v1::ReplicaRecord replica;
  replica.set_address(core.self.address());
  if (actor) {
    *replica.mutable_actor() = packed;
  }
  return ask_lister(
      core, list_replica{
                {}, replica_key(folder, core.self.address(), packed), std::move(replica), actor});
}

future<> unlist_from(const cluster_core& core, const std::string& service) {
  return ask_lister(core, unlist_service{{}, service});
}

} // namespace weir::detail

#include "lister.hpp"

#include "beacon.hpp"
#include "core.hpp"
#include "listings.hpp"

#include "weir/actors/when.hpp"

namespace weir::detail {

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
    // With the registry out of reach the others cannot hear of it, so there is nothing to wait for.
    if (!co_await attempt(timeout(patience, when_all(unlist(keys::services)))) || !has_served_) {
      co_return;
    }
    std::vector<task<>> waits;
    for (const record& each : core_->view->list(keys::members)) {
      if (const std::string other = each.key.substr(keys::members.size());
          other != core_->self.address()) {
        waits.push_back(await_no_use(core_->self.peer(other), core_->self.address(), patience));
      }
    }
    co_await when_all(std::move(waits));
  }

private:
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
  bool has_served_ = false; // A router may not have heard yet that a replica has stopped.
};

lister_ref spawn_lister(context& parent, std::shared_ptr<cluster_core> core) {
  return parent.spawn<replica_lister>(std::move(core));
}

} // namespace weir::detail

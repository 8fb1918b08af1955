#include "placement.hpp"

#include "ask_each.hpp"
#include "claimant.hpp"
#include "core.hpp"
#include "keys.hpp"
#include "roster.hpp"

#include <fmt/core.h>

namespace weir::detail {

class placement {
public:
  using protocol = weir::protocol<void(hand_over), void(flush_routes), void(detach_senders),
                                  void(cannot_start), void(escalation)>;

  placement(context& ctx, std::shared_ptr<cluster_core> core,
            const std::shared_ptr<const definition>& kind, std::shared_ptr<route_table> table)
      : options_{kind->options}, site_{ctx,
                                       std::move(core),
                                       kind,
                                       std::move(table),
                                       keys::folder(keys::shards, options_.name),
                                       ctx.self(this),
                                       [this] { finish_handing_over(); }},
        users_{*kind} {
    const auto total_bytes = std::make_shared<std::atomic<std::size_t>>();
    for (std::uint32_t shard = 0; shard < options_.shards; ++shard) {
      claimants_.emplace_back(site_, shard);
      routes_.push_back(spawn_route(ctx, site_.routes->queues.emplace_back(
                                             std::make_shared<outbound_queue>(kind, total_bytes))));
    }
    own_.set_shards(options_.shards);
    own_.set_hosts(options_.role.empty()
                   || std::ranges::count(site_.core->options.roles, options_.role) > 0);
    sign_up();
    ctx.launch(follow());
  }

  placement(const placement&) = delete;
  placement& operator=(const placement&) = delete;
  ~placement() { static_cast<void>(site_.core->keep(own_key(), std::nullopt)); }

  void on(hand_over /*asked*/, promise<void> done) {
    handed_over_ = std::move(done);
    own_.set_hosts(false);
    sign_up();
    choose_shards();
    advance_all();
  }

  // Messages may wait for a shard to move, but there is no use in waiting with no one to take it.
  task<> on(flush_routes asked, promise<void> done) {
    const bool has_host = site_.held && (own_.hosts() || users_.has_other_host());
    const duration patience = std::min({done.deadline() - now(), options_.stop_deadline,
                                        has_host ? forever : site_.core->options.lease / 3});
    return fulfil_later(std::move(done), ask_each(routes_, asked, patience));
  }

  task<> on(detach_senders asked, promise<void> done) {
    std::vector<shard_ref> hosts;
    for (const claimant& each : claimants_) {
      if (each.host()) {
        hosts.push_back(each.host());
      }
    }
    const duration patience = done.deadline() - now();
    return fulfil_later(std::move(done), ask_each(hosts, asked, patience));
  }

  // A new record makes this member the youngest, so the singleton goes to any other that hosts it.
  void on(cannot_start /*notice*/) {
    if (users_.has_other_host()) {
      own_.set_failed_spells(own_.failed_spells() + 1);
      sign_up();
    }
  }

  void on(escalation notice) const { site_.core->actor().tell(std::move(notice)); }

private:
  [[nodiscard]] std::string own_key() const {
    return site_.folder + keys::users + site_.core->self.address();
  }

  void sign_up() const { static_cast<void>(site_.core->keep(own_key(), own_.SerializeAsString())); }

  task<> follow() {
    follower records{site_.core->view, site_.folder};
    for (;;) {
      std::vector<record> news = co_await records.next();
      bool users_changed = std::exchange(site_.held, site_.core->current_lease()) != site_.held;
      for (record& each : news) {
        const std::string_view key = std::string_view{each.key}.substr(site_.folder.size());
        if (key.starts_with(keys::users)) {
          users_changed = true;
          users_.note(std::string{key.substr(keys::users.size())}, each);
        } else if (const auto shard = keys::shard_in(key); shard && *shard < options_.shards) {
          claimants_[*shard].note_owner(std::move(each));
          moved_.insert(*shard);
        }
      }
      if (users_changed) {
        choose_shards();
      }
      redirect();
      advance_all();
    }
  }

  void choose_shards() {
    const bool listed = site_.held && users_.lists_self(site_.held->id);
    if (listed && site_.held->id != std::exchange(agreed_under_, site_.held->id)) {
      check_agreement();
    }
    const std::vector<bool> wanted =
        listed && own_.hosts() ? users_.own_shards() : std::vector<bool>(options_.shards);
    for (std::uint32_t shard = 0; shard < options_.shards; ++shard) {
      claimants_[shard].set_wanted(wanted[shard]);
    }
  }

  void check_agreement() const {
    if (const auto why = users_.disagreement()) {
      for (const auto& queue : site_.routes->queues) {
        queue->refuse(*why);
      }
      why->raise();
    }
  }

  /// Nothing is sent until this member has been seen to agree with those before it.
  void redirect() {
    if (agreed_under_ != 0) {
      for (const std::uint32_t shard : std::exchange(moved_, {})) {
        routes_[shard].tell(owner_changed{{}, claimants_[shard].owner()});
      }
    }
  }

  void advance_all() {
    std::ranges::for_each(claimants_, &claimant::advance);
    finish_handing_over();
  }

  void finish_handing_over() {
    if (handed_over_.wanted() && std::ranges::all_of(claimants_, &claimant::idle)) {
      handed_over_.set();
    }
  }

  const placement_options& options_;
  claim_site site_;
  roster users_;
  v1::ShardUserRecord own_;
  std::deque<claimant> claimants_;
  std::vector<route_ref> routes_;
  std::set<std::uint32_t> moved_;  // Since the routes were last told.
  std::uint64_t agreed_under_ = 0; // A lease.
  promise<void> handed_over_;
};

std::shared_ptr<const route_table> start_placement(const std::shared_ptr<cluster_core>& core,
                                                   placement_options options, entity_kind kind,
                                                   bool singleton) {
  constexpr std::uint32_t most_shards = 16'384;
  if (options.shards == 0 || options.shards > most_shards || options.mailbox_capacity == 0
      || options.idle_after < std::chrono::milliseconds{1}) {
    throw error{errc::invalid_argument,
                fmt::format("\"{}\" needs 1 to {} shards, a mailbox_capacity above 0, and an "
                            "idle_after of at least 1ms",
                            options.name, most_shards)};
  }
  const auto defined = std::make_shared<const definition>(core->self, std::move(options),
                                                          std::move(kind), singleton);
  auto table = std::make_shared<route_table>(core->actor().endpoint().home());
  core->add_part(defined->options.name, [&]() -> placement_ref {
    return core->parent().spawn<placement>(core, defined, table);
  });
  return table;
}

} // namespace weir::detail

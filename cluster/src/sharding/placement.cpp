#include "placement.hpp"

#include "claim.hpp"
#include "core.hpp"
#include "keys.hpp"

#include "weir/actors/when.hpp"

#include <fmt/core.h>

#include <charconv>

namespace weir::detail {

class placement {
public:
  using protocol = placement_ref::protocol;

  placement(context& ctx, std::shared_ptr<cluster_core> core,
            std::shared_ptr<const definition> kind, std::shared_ptr<route_table> table)
      : ctx_{ctx}, core_{std::move(core)}, kind_{std::move(kind)}, table_{std::move(table)},
        folder_{keys::folder(keys::shards, kind_->options.name)}, slots_(kind_->options.shards) {
    const auto total_bytes = std::make_shared<std::atomic<std::size_t>>();
    for (slot& each : slots_) {
      each.route = spawn_route(
          ctx, table_->queues.emplace_back(std::make_shared<outbound_queue>(kind_, total_bytes)));
    }
    const std::string& role = kind_->options.role;
    sign_up(role.empty() || std::ranges::count(core_->options.roles, role) > 0);
    ctx.launch(follow());
  }

  placement(const placement&) = delete;
  placement& operator=(const placement&) = delete;
  ~placement() { static_cast<void>(core_->keep(own_key(), std::nullopt)); }

  void on(hand_over /*asked*/, promise<void> done) {
    handed_over_ = std::move(done);
    sign_up(false);
    choose_shards();
    advance_all();
  }

  // Messages may wait for a shard to move, but there is no use in waiting with no one to take it.
  task<> on(flush_routes asked, promise<void> done) {
    const bool has_host = std::ranges::any_of(users_, [this](const auto& each) {
      return each.second.said.hosts() && (hosts_ || each.first != core_->self.address());
    });
    const duration patience = std::min(done.deadline() - now(), kind_->options.stop_deadline);
    return ask_each(&slot::route, asked,
                    has_host && lease_ ? patience : std::min(patience, core_->options.lease / 3),
                    std::move(done));
  }

  task<> on(detach_senders asked, promise<void> done) {
    const duration patience = done.deadline() - now();
    return ask_each(&slot::host, asked, patience, std::move(done));
  }

private:
  struct slot {
    route_ref route;
    shard_ref host; ///< Made at the first claim.
    claim state;
    bool wanted = false;
    std::string filed;           ///< The record that `state` last asked for.
    std::optional<record> owner; ///< The record that the registry has.
  };

  struct user {
    v1::ShardUserRecord said;
    std::uint64_t revision;
    std::uint64_t lease;
  };

  template <class Ref, class Message>
  task<> ask_each(Ref slot::* actor, Message message, duration patience, promise<void> done) {
    std::vector<try_future<>> answers;
    for (const slot& each : slots_) {
      if (each.*actor) {
        answers.push_back((each.*actor).try_ask(message, patience));
      }
    }
    co_await when_all(std::move(answers));
    done.set();
  }

  [[nodiscard]] std::string own_key() const {
    return folder_ + keys::users + core_->self.address();
  }

  void sign_up(bool hosts) {
    hosts_ = hosts;
    v1::ShardUserRecord own;
    own.set_shards(kind_->options.shards);
    own.set_hosts(hosts);
    static_cast<void>(core_->keep(own_key(), own.SerializeAsString()));
  }

  task<> follow() {
    follower records{core_->view, folder_};
    for (;;) {
      std::vector<record> news = co_await records.next();
      bool users_changed = std::exchange(lease_, core_->current_lease()) != lease_;
      for (record& each : news) {
        const std::string_view key = std::string_view{each.key}.substr(folder_.size());
        if (key.starts_with(keys::users)) {
          users_changed = true;
          note_user(std::string{key.substr(keys::users.size())}, each);
        } else if (const auto shard = shard_in(key); shard && *shard < slots_.size()) {
          slots_[*shard].owner = each.erased ? std::nullopt : std::optional{std::move(each)};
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

  void note_user(const std::string& address, const record& found) {
    users_.erase(address);
    if (!found.erased) {
      users_.emplace(address,
                     user{parsed<v1::ShardUserRecord>(found.value), found.revision, found.lease});
    }
  }

  /// Nothing is claimed or sent until this member has been seen to agree with those before it.
  void check_agreement(const user& own) {
    for (const auto& [address, each] : users_) {
      if (each.revision < own.revision && each.said.shards() != own.said.shards()) {
        const error why{errc::invalid_argument,
                        fmt::format("\"{}\" has {} shards here, but {} on {}", kind_->options.name,
                                    own.said.shards(), each.said.shards(), address)};
        for (const auto& queue : table_->queues) {
          queue->refuse(why);
        }
        throw error{why};
      }
    }
    agreed_ = true;
  }

  void choose_shards() {
    const auto own = users_.find(core_->self.address());
    const bool listed = own != users_.end() && lease_ && own->second.lease == lease_->id;
    if (listed && lease_->id != std::exchange(checked_under_, lease_->id)) {
      check_agreement(own->second);
    }
    std::vector<std::uint64_t> hosts;
    bool oldest = true;
    for (const auto& [address, each] : users_) {
      if (each.said.hosts() && each.said.shards() == slots_.size()) {
        hosts.push_back(stable_hash(kind_->options.name + '/' + address));
        oldest = oldest && listed && own->second.revision <= each.revision;
      }
    }
    const std::uint64_t self = stable_hash(kind_->options.name + '/' + core_->self.address());
    for (std::uint32_t shard = 0; shard < slots_.size(); ++shard) {
      slots_[shard].wanted =
          listed && hosts_ && (kind_->singleton ? oldest : wins(self, shard, hosts));
    }
  }

  void redirect() {
    if (!agreed_) {
      return;
    }
    for (const std::uint32_t shard : std::exchange(moved_, {})) {
      const std::optional<record>& owner = slots_[shard].owner;
      slots_[shard].route.tell(owner_changed{
          {}, owner ? std::optional{parsed<v1::OwnerRecord>(owner->value).shard()} : std::nullopt});
    }
  }

  void advance_all() {
    for (std::uint32_t shard = 0; shard < slots_.size(); ++shard) {
      advance(shard);
    }
    finish_handing_over();
  }

  void finish_handing_over() {
    if (handed_over_.wanted()
        && std::ranges::all_of(slots_, [](const slot& each) { return each.state.idle(); })) {
      handed_over_.set();
    }
  }

  void advance(std::uint32_t shard) {
    slot& own = slots_[shard];
    if (own.state.idle() && !own.wanted) {
      return;
    }
    const std::uint64_t serving = lease_ && lease_->serves(now()) ? lease_->id : 0;
    const auto granted = [&] {
      return own.owner && own.owner->lease == serving && own.owner->value == own.filed
                 ? own.owner->revision
                 : 0;
    };
    while (const auto step = own.state.next({own.wanted, serving, granted()})) {
      take(*step, shard);
    }
  }

  void take(claim::action step, std::uint32_t shard) {
    slot& own = slots_[shard];
    const std::string key = folder_ + keys::owners + std::to_string(shard);
    switch (step) {
    case claim::action::file: {
      own.host = own.host ? own.host : spawn_shard(ctx_, kind_);
      v1::OwnerRecord filed;
      *filed.mutable_shard() = core_->self.pack(shard_door{own.host});
      filed.set_claim(own.state.number());
      own.filed = filed.SerializeAsString();
      static_cast<void>(core_->keep(key, own.filed, if_taken::wait));
      break;
    }
    case claim::action::open:
      ctx_.launch(serve(shard));
      break;
    case claim::action::close:
    case claim::action::abandon:
      own.host.tell(close_shard{{}, step == claim::action::abandon});
      break;
    case claim::action::release:
      static_cast<void>(core_->keep(key, std::nullopt));
      break;
    }
  }

  // Not a coroutine, so that the shard hears of this before any close.
  task<> serve(std::uint32_t shard) {
    auto [closed, end] = make_promise<void>();
    slots_[shard].host.tell(open_shard{{}, lease_, slots_[shard].state.token(), std::move(closed)});
    return release_after(std::move(end), shard);
  }

  task<> release_after(future<> closed, std::uint32_t shard) {
    co_await std::move(closed);
    slots_[shard].state.closed();
    advance(shard);
    finish_handing_over();
  }

  context& ctx_;
  std::shared_ptr<cluster_core> core_;
  std::shared_ptr<const definition> kind_;
  std::shared_ptr<route_table> table_;
  std::string folder_;
  std::vector<slot> slots_;

  std::shared_ptr<const lease> lease_;
  std::map<std::string, user> users_;
  std::set<std::uint32_t> moved_; // Since the routes were last told.
  std::uint64_t checked_under_ = 0;
  bool agreed_ = false;
  bool hosts_ = false;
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
  auto table = std::make_shared<route_table>();
  core->add_part(defined->options.name, [&]() -> placement_ref {
    return core->parent().spawn<placement>(core, defined, table);
  });
  return table;
}

std::optional<std::uint32_t> shard_in(std::string_view key) {
  std::uint32_t shard = 0;
  return key.starts_with(keys::owners)
                 && std::from_chars(key.begin() + keys::owners.size(), key.end(), shard).ec
                        == std::errc{}
             ? std::optional{shard}
             : std::nullopt;
}

} // namespace weir::detail

#include "weir/cluster/cluster.hpp"

#include "core.hpp"
#include "keys.hpp"
#include "messages.hpp"

#include "weir/remote/detail/wire_format.hpp"

#include <fmt/core.h>

namespace weir {
namespace {

using detail::record;
namespace keys = detail::keys;

member member_in(const record& found) {
  const auto own = detail::parsed<v1::MemberRecord>(found.value);
  return {found.key.substr(keys::members.size()),
          {own.roles().begin(), own.roles().end()},
          own.leaving()};
}

generator<member_event> events_in(std::shared_ptr<detail::registry_view> view) {
  using enum member_change;
  detail::follower records{std::move(view), keys::members};
  std::map<std::string, record> known;
  for (;;) {
    for (const record& each : co_await records.next()) {
      const auto before = known.extract(each.key);
      const bool same_spell = before && before.mapped().lease == each.lease;
      if (before && (each.erased || !same_spell)) {
        const member gone = member_in(same_spell ? each : before.mapped());
        co_yield {gone.leaving ? left : lost, gone};
      }
      if (each.erased) {
        continue;
      }
      known.emplace(each.key, each);
      const member present = member_in(each);
      if (!same_spell) {
        co_yield {joined, present};
      }
      if (present.leaving) {
        co_yield {leaving, present};
      }
    }
  }
}

task<> join(std::shared_ptr<detail::cluster_core> core, duration patience) {
  const auto outcome = co_await core->keep_membership().until(later(now(), patience)).as_result();
  if (!outcome) {
    const error why = core->trouble().value_or(outcome.error());
    throw error{why.code(),
                fmt::format("cannot join the cluster \"{}\": {}", core->options.name, why.what())};
  }
}

} // namespace

cluster::cluster(context& owner, const node& self, const cluster_options& options)
    : cluster{owner, self, options, open_registry(owner, self, options)} {
}

cluster::cluster(context& owner, const node& self, const cluster_options& options,
                 std::unique_ptr<registry> keeper)
    : core_{detail::cluster_core::start(owner, self, options, std::move(keeper))} {
}

task<> cluster::joined(duration patience) const {
  return join(core_, patience);
}

future<exit_reason> cluster::leave() const {
  core_->actor().drain(exit_reason::shutdown());
  return core_->actor().stopped();
}

bool cluster::ready() const {
  const auto held = core_->current_lease();
  const auto own = core_->view->find(keys::members + self().address());
  return held && held->serves(core_->now()) && own && own->lease == held->id && !core_->leaving();
}

std::vector<member> cluster::members() const {
  std::vector<member> found;
  std::ranges::transform(core_->view->list(keys::members), std::back_inserter(found), member_in);
  return found;
}

source<member_event> cluster::member_events() const {
  return from_generator([view = core_->view] { return events_in(view); });
}

std::vector<shard_owner> cluster::shards() const {
  std::vector<shard_owner> found;
  for (const record& each : core_->view->list(keys::shards)) {
    const std::size_t slash = each.key.find('/', keys::shards.size());
    if (const auto shard = keys::shard_in(std::string_view{each.key}.substr(slash + 1))) {
      found.push_back({each.key.substr(keys::shards.size(), slash - keys::shards.size()), *shard,
                       detail::parsed<v1::OwnerRecord>(each.value).shard().address(),
                       each.revision});
    }
  }
  std::ranges::sort(found, {}, [](const auto& each) { return std::tie(each.name, each.shard); });
  return found;
}

const node& cluster::self() const noexcept {
  return core_->self;
}

context& cluster::parent() const noexcept {
  return core_->parent();
}

std::shared_ptr<const detail::route_table>
cluster::place(placement_options options, detail::entity_kind kind, bool singleton) const {
  keys::expect_text(options.role);
  return detail::start_placement(core_, std::move(options), std::move(kind), singleton);
}

detail::topic_site cluster::site_of(const std::string& topic_name) const {
  return {core_, keys::folder(keys::topics, topic_name)};
}

std::shared_ptr<void> cluster::shared(const std::string& key, bool kept,
                                      const std::function<std::shared_ptr<void>()>& make) const {
  return core_->shared(key, kept, make);
}

} // namespace weir

#include "claimant.hpp"

#include "core.hpp"
#include "keys.hpp"

#include "weir/actors/this_actor.hpp"

namespace weir::detail {

void claimant::note_owner(record found) {
  owner_ = found.erased ? std::nullopt : std::optional{std::move(found)};
}

std::optional<v1::ActorRef> claimant::owner() const {
  return owner_ ? std::optional{parsed<v1::OwnerRecord>(owner_->value).shard()} : std::nullopt;
}

void claimant::advance() {
  if (state_.idle() && !wanted_) {
    return;
  }
  const std::uint64_t serving = site_.held && site_.held->serves(now()) ? site_.held->id : 0;
  const auto granted = [&] {
    return owner_ && owner_->lease == serving && owner_->value == filed_ ? owner_->revision : 0;
  };
  while (const auto step = state_.next({wanted_, serving, granted()})) {
    take(*step);
  }
}

void claimant::take(claim::action step) {
  const std::string key = site_.folder + keys::owners + std::to_string(shard_);
  switch (step) {
  case claim::action::file: {
    host_ = host_ ? host_ : spawn_shard(site_.ctx, site_.kind, site_.routes);
    v1::OwnerRecord filed;
    *filed.mutable_shard() = site_.core->self.pack(shard_door{host_});
    filed.set_claim(state_.number());
    filed_ = filed.SerializeAsString();
    static_cast<void>(site_.core->keep(key, filed_, if_taken::wait));
    break;
  }
  case claim::action::open: {
    auto [closed, end] = make_promise<void>();
    host_.tell(open_shard{{}, {site_.held, state_.token(), site_.reports_to}, std::move(closed)});
    site_.ctx.launch(release_after(std::move(end)));
    break;
  }
  case claim::action::close:
  case claim::action::abandon:
    host_.tell(close_shard{{}, step == claim::action::abandon});
    break;
  case claim::action::release:
    static_cast<void>(site_.core->keep(key, std::nullopt));
    break;
  }
}

task<> claimant::release_after(future<> closed) {
  co_await std::move(closed);
  state_.closed();
  advance();
  site_.on_closed();
}

} // namespace weir::detail

#include "core.hpp"

#include "keys.hpp"
#include "messages.hpp"

#include "weir/actors/detail/log.hpp"
#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/engine.hpp"

#include <fmt/core.h>

namespace weir::detail {

context& cluster_core::parent() const noexcept {
  return context_of(actor_.endpoint());
}

time_point cluster_core::now() const noexcept {
  return actor_.endpoint().engine().now();
}

future<> cluster_core::keep(std::string key, std::optional<std::string> value,
                            if_taken taken) const {
  auto [seen, agreed] = make_promise_at<void>(agent_.endpoint());
  if (!agent_.endpoint().alive()) {
    seen.fail(has_left());
  }
  agent_.tell(want{{}, std::move(key), std::move(value), taken, std::move(seen)});
  return std::move(agreed);
}

// Under the lock throughout, so that nothing overtakes the news that it is leaving.
future<> cluster_core::keep_membership() const {
  const std::scoped_lock lock{mutex_};
  v1::MemberRecord own;
  own.mutable_roles()->Add(options.roles.begin(), options.roles.end());
  own.set_leaving(leaving_);
  return keep(keys::members + self.address(), own.SerializeAsString());
}

std::shared_ptr<const lease> cluster_core::current_lease() const {
  const std::scoped_lock lock{mutex_};
  return lease_;
}

void cluster_core::set_lease(std::shared_ptr<const lease> held) {
  {
    const std::scoped_lock lock{mutex_};
    lease_ = std::move(held);
    if (lease_) {
      trouble_.reset();
    } else {
      log_info(actor_.endpoint().home(),
               fmt::format("{} has lost its lease, and gives up what it owned: {}", self.address(),
                           trouble_ ? trouble_->what() : "it was not renewed in time"));
    }
  }
  view->stir();
}

bool cluster_core::leaving() const {
  const std::scoped_lock lock{mutex_};
  return leaving_;
}

std::optional<error> cluster_core::trouble() const {
  const std::scoped_lock lock{mutex_};
  return trouble_;
}

void cluster_core::note_trouble(const error& failure) {
  const std::scoped_lock lock{mutex_};
  trouble_ = failure;
}

std::shared_ptr<void> cluster_core::shared(const std::string& key, bool kept,
                                           const std::function<std::shared_ptr<void>()>& make) {
  const std::scoped_lock lock{mutex_};
  if (const auto known = shared_.find(key); known != shared_.end()) {
    if (auto alive = known->second.lock()) {
      return alive;
    }
  }
  // Each time that the map doubles, so that topics which come and go leave nothing behind.
  if (std::has_single_bit(shared_.size())) {
    std::erase_if(shared_, [](const auto& each) { return each.second.expired(); });
  }
  std::shared_ptr<void> made = make();
  shared_[key] = made;
  if (kept) {
    kept_.push_back(made);
  }
  return made;
}

void cluster_core::add_part(const std::string& name, const std::function<placement_ref()>& start) {
  const std::scoped_lock lock{mutex_};
  if (leaving_) {
    throw has_left();
  }
  if (parts_.contains(name)) {
    throw error{errc::name_taken,
                fmt::format("this member has a singleton or entities named \"{}\" already", name)};
  }
  parts_.emplace(name, start());
}

} // namespace weir::detail

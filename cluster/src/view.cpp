#include "view.hpp"

#include <set>

namespace weir::detail {

void registry_view::apply(registry::changes news) {
  const std::scoped_lock lock{mutex_};
  if (news.whole) {
    std::set<std::string_view> present;
    for (const record& each : news.records) {
      present.insert(each.key);
    }
    for (auto each = records_.begin(); each != records_.end();) {
      if (const auto place = each++; !present.contains(place->first)) {
        erase(place);
      }
    }
  }
  for (record& each : news.records) {
    revision_ = std::max(revision_, each.revision);
    const auto known = records_.find(each.key);
    if (each.erased) {
      if (known != records_.end()) {
        erase(known);
      }
    } else if (known == records_.end() || known->second.revision != each.revision) {
      announce(each);
      const std::string key = each.key;
      records_.insert_or_assign(key, std::move(each));
    }
  }
  for (auto each = awaited_.begin(); each != awaited_.end() && each->first <= revision_;
       each = awaited_.erase(each)) {
    each->second.set();
  }
  if (!std::exchange(loaded_, true)) {
    std::ranges::for_each(followers_, &follower::wake);
  }
}

void registry_view::erase(std::map<std::string, record>::iterator place) {
  place->second.erased = true;
  announce(place->second);
  records_.erase(place);
}

void registry_view::announce(const record& changed) {
  for (follower* each : followers_) {
    if (changed.key.starts_with(each->prefix_)) {
      each->changed_.insert_or_assign(changed.key, changed);
      each->wake();
    }
  }
}

void registry_view::stir() {
  const std::scoped_lock lock{mutex_};
  if (loaded_) {
    std::ranges::for_each(followers_, &follower::wake);
  }
}

void registry_view::close(const error& why) {
  const std::scoped_lock lock{mutex_};
  closed_ = why;
  records_.clear();
  awaited_.clear();
  std::ranges::for_each(followers_, &follower::wake);
}

std::optional<record> registry_view::find(const std::string& key) const {
  const std::scoped_lock lock{mutex_};
  const auto found = records_.find(key);
  return found == records_.end() ? std::nullopt : std::optional{found->second};
}

std::vector<record> registry_view::list(const std::string& prefix) const {
  std::vector<record> found;
  const std::scoped_lock lock{mutex_};
  for (auto each = records_.lower_bound(prefix);
       each != records_.end() && each->first.starts_with(prefix); ++each) {
    found.push_back(each->second);
  }
  return found;
}

std::uint64_t registry_view::revision() const {
  const std::scoped_lock lock{mutex_};
  return revision_;
}

void registry_view::when_at(std::uint64_t wanted, promise<void> done) {
  const std::scoped_lock lock{mutex_};
  if (wanted <= revision_) {
    done.set();
  } else {
    awaited_.emplace(wanted, std::move(done));
  }
}

follower::follower(std::shared_ptr<registry_view> view, std::string prefix)
    : view_{std::move(view)}, prefix_{std::move(prefix)} {
  const std::scoped_lock lock{view_->mutex_};
  place_ = view_->followers_.insert(view_->followers_.end(), this);
  for (auto each = view_->records_.lower_bound(prefix_);
       each != view_->records_.end() && each->first.starts_with(prefix_); ++each) {
    changed_.insert(*each);
  }
  news_ = view_->loaded_ || view_->closed_;
}

follower::~follower() {
  const std::scoped_lock lock{view_->mutex_};
  view_->followers_.erase(place_);
}

void follower::wake() {
  news_.store(true, std::memory_order_relaxed);
  waiter_.set();
}

future<> follower::news() {
  const std::scoped_lock lock{view_->mutex_};
  if (has_news()) {
    return future<>{nullptr};
  }
  auto [woken, woke] = make_promise<void>();
  waiter_ = std::move(woken);
  return std::move(woke);
}

std::vector<record> follower::take() {
  const std::scoped_lock lock{view_->mutex_};
  if (view_->closed_) {
    view_->closed_->raise();
  }
  news_.store(false, std::memory_order_relaxed);
  std::vector<record> taken;
  taken.reserve(changed_.size());
  for (auto& [key, each] : std::exchange(changed_, {})) {
    taken.push_back(std::move(each));
  }
  return taken;
}

task<std::vector<record>> follower::next() {
  co_await news();
  co_return take();
}

} // namespace weir::detail

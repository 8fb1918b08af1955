#include "weir/actors/topic.hpp"

namespace weir::detail {

void subscriber_list::add(endpoint& subscriber) {
  const std::scoped_lock lock{mutex_};
  if (places_.size() >= sweep_at_) {
    forget_stopped();
  }
  if (const auto [place, added] = places_.try_emplace(&subscriber); added) {
    place->second = in_order_.emplace(in_order_.end(), &subscriber);
  }
  snapshot_ = nullptr;
}

void subscriber_list::remove(endpoint& subscriber) {
  const std::scoped_lock lock{mutex_};
  if (auto place = places_.extract(&subscriber)) {
    in_order_.erase(place.mapped());
    snapshot_ = nullptr;
  }
}

void subscriber_list::clear() {
  const std::scoped_lock lock{mutex_};
  places_.clear();
  in_order_.clear();
  snapshot_ = nullptr;
}

subscriber_list::snapshot subscriber_list::current() {
  const std::scoped_lock lock{mutex_};
  if (!snapshot_ && !in_order_.empty()) {
    snapshot_ = std::make_shared<std::vector<endpoint_ptr>>(in_order_.begin(), in_order_.end());
  }
  return snapshot_;
}

// Publishing drops stopped subscribers too, but a topic may go long without it.
void subscriber_list::forget_stopped() {
  std::erase_if(in_order_, [this](const endpoint_ptr& subscriber) {
    return !subscriber->alive() && places_.erase(subscriber.get()) > 0;
  });
  sweep_at_ = 2 * places_.size() + 1;
}

} // namespace weir::detail

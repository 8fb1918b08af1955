#pragma once

#include "weir/actors/ref.hpp"

#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace weir {
namespace detail {

class subscriber_list {
public:
  using snapshot = std::shared_ptr<const std::vector<endpoint_ptr>>;

  void add(endpoint& subscriber);
  void remove(endpoint& subscriber);
  void clear();

  /// The subscribers, to be used outside the lock. Null if there are none.
  snapshot current();

private:
  void forget_stopped();

  std::mutex mutex_;
  std::list<endpoint_ptr> in_order_;
  std::unordered_map<endpoint*, std::list<endpoint_ptr>::iterator> places_;
  snapshot snapshot_; // Made again by the first publisher after a change.
  std::size_t sweep_at_ = 0;
};

} // namespace detail

/// Publish and subscribe within one process. Copies share their subscribers, and any thread may
/// use them. A subscriber that stops is dropped; one that restarts stays.
template <class Message>
class topic {
  static_assert(std::copy_constructible<Message>,
                "weir: a topic gives each subscriber a copy, so its message must be copyable.");

public:
  /// Subscribing twice is the same as once.
  void subscribe(const receiver<Message>& subscriber) const { list_->add(subscriber.endpoint()); }

  void unsubscribe(const receiver<Message>& subscriber) const {
    list_->remove(subscriber.endpoint());
  }

  /// Tells a copy to each subscriber, and returns how many there were.
  std::size_t publish(const Message& message) const {
    std::size_t told = 0;
    if (const auto subscribers = list_->current()) {
      for (const detail::endpoint_ptr& subscriber : *subscribers) {
        if (subscriber->alive()) {
          subscriber->tell(detail::seal(message));
          ++told;
        } else {
          list_->remove(*subscriber);
        }
      }
    }
    return told;
  }

private:
  friend detail::runtime;

  std::shared_ptr<detail::subscriber_list> list_ = std::make_shared<detail::subscriber_list>();
};

} // namespace weir

#pragma once

#include "weir/streams/source.hpp"

#include <map>
#include <mutex>
#include <string>

namespace weir {

/// A changing set of named workers for `distribute`. A worker is a flow, local or remote, that
/// gives exactly one result for each element, in order. It may be run many times. Copies are the
/// same set, and any thread may change it while streams run.
template <class In, class Out>
class workers {
public:
  using worker = std::shared_ptr<const flow<In, Out>>;
  using members = std::map<std::string, worker>;

  /// Takes the place of any worker with this name.
  void add(const std::string& name, flow<In, Out> work) const {
    change(
        [&](members& all) { all[name] = std::make_shared<const flow<In, Out>>(std::move(work)); });
  }

  /// Its unfinished elements go to the others.
  void remove(const std::string& name) const {
    change([&](members& all) { all.erase(name); });
  }

  /// The members, if they have changed since `seen`, which it updates. The next change wakes
  /// `follower`.
  std::optional<members> changes(std::uint64_t& seen, const waker& follower) const {
    const std::scoped_lock lock{shared_->mutex};
    if (std::exchange(seen, shared_->version) == shared_->version) {
      return std::nullopt;
    }
    std::erase_if(shared_->followers, [](const waker& each) { return each.stream_has_ended(); });
    shared_->followers.push_back(follower);
    return shared_->all;
  }

private:
  struct shared {
    std::mutex mutex;
    members all;
    std::uint64_t version = 1;
    std::vector<waker> followers;
  };

  template <std::invocable<members&> Change>
  void change(Change apply) const {
    const std::scoped_lock lock{shared_->mutex};
    apply(shared_->all);
    ++shared_->version;
    for (const waker& each : std::exchange(shared_->followers, {})) {
      each.wake();
    }
  }

  std::shared_ptr<shared> shared_ = std::make_shared<shared>();
};

} // namespace weir

#pragma once

#include "weir/cluster/registry.hpp"

#include <list>
#include <map>
#include <mutex>

namespace weir::detail {

using record = registry::record;

class follower;

/// This member's copy of the registry. Any thread may use it.
class registry_view {
public:
  void apply(registry::changes news);

  /// Wakes every follower, for a change that is not a record's.
  void stir();

  /// From now on the followers throw.
  void close(const error& why);

  [[nodiscard]] std::optional<record> find(const std::string& key) const;
  [[nodiscard]] std::vector<record> list(const std::string& prefix) const;

  /// That of the latest change.
  [[nodiscard]] std::uint64_t revision() const;

  /// Completes `done` once this has every change up to `wanted`.
  void when_at(std::uint64_t wanted, promise<void> done);

private:
  friend follower;

  void announce(const record& changed);
  void erase(std::map<std::string, record>::iterator place);

  mutable std::mutex mutex_;
  std::map<std::string, record> records_;
  std::list<follower*> followers_;
  std::uint64_t revision_ = 0;
  std::multimap<std::uint64_t, promise<void>> awaited_;
  bool loaded_ = false;
  std::optional<error> closed_;
};

/// Hears of the records under a prefix: first all that there are, and then those that change. It
/// keeps only the latest of each. One that was erased keeps its last value.
class follower {
public:
  follower(std::shared_ptr<registry_view> view, std::string prefix);
  follower(const follower&) = delete;
  follower& operator=(const follower&) = delete;
  ~follower();

  [[nodiscard]] bool has_news() const noexcept { return news_.load(std::memory_order_relaxed); }

  /// Ready once it has news. A later call breaks the promise of an earlier one.
  future<> news();

  std::vector<record> take();
  task<std::vector<record>> next();

private:
  friend registry_view;

  void wake();

  std::shared_ptr<registry_view> view_;
  std::string prefix_;

  // Under the view's lock, which is also what orders memory for `news_`.
  std::list<follower*>::iterator place_;
  std::map<std::string, record> changed_;
  std::atomic<bool> news_ = false;
  promise<void> waiter_;
};

} // namespace weir::detail

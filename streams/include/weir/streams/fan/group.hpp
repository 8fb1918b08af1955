#pragma once

#include "weir/streams/detail/branch.hpp"

namespace weir {

struct group_options {
  /// Every key is remembered until the stream ends. One more than this fails it.
  std::size_t max_groups = 65'536;

  /// What the groups that no one has opened yet may hold between them.
  std::size_t max_backlog = 65'536;
  std::size_t max_backlog_bytes = std::size_t{16} * 1024 * 1024;

  /// How long a full backlog waits for a group to be opened, where that could still happen: when
  /// downstream holds one that it has not opened, or reads one in another actor.
  duration patience = std::chrono::seconds{5};
};

/// The elements that share a key. It is a source that can be run once. If it is dropped or
/// cancelled, so are the later elements with its key.
template <class Key, class T>
class [[nodiscard]] group : public detail::branch<T> {
public:
  group(Key key, detail::branch<T> elements)
      : detail::branch<T>{std::move(elements)}, key_{std::move(key)} {}

  [[nodiscard]] const Key& key() const noexcept { return key_; }

private:
  Key key_;
};

} // namespace weir

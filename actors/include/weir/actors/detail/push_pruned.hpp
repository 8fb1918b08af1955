#pragma once

#include <vector>

namespace weir::detail {

/// Appends to a list whose entries go stale by themselves. Dropping those before the list grows
/// keeps it within twice the live ones, at a constant cost for each push.
template <class T, std::predicate<const T&> Stale>
T& push_pruned(std::vector<T>& list, std::type_identity_t<T> added, Stale is_stale) {
  if (list.size() == list.capacity()) {
    std::erase_if(list, is_stale);
    list.reserve(2 * list.size());
  }
  return list.emplace_back(std::move(added));
}

} // namespace weir::detail

#include "weir/actors/detail/timer.hpp"

#include <algorithm>
#include <utility>

namespace weir::detail {

void deadline_heap::put(deadline_entry& entry, time_point due) {
  if (entry.place == deadline_entry::unlisted) {
    nodes_.emplace_back();
    entry.place = nodes_.size() - 1;
  }
  settle({due, next_ticket_++, &entry}, entry.place);
}

void deadline_heap::remove(deadline_entry& entry) noexcept {
  if (entry.place == deadline_entry::unlisted) {
    return;
  }
  const std::size_t hole = std::exchange(entry.place, deadline_entry::unlisted);
  if (hole + 1 == nodes_.size()) {
    nodes_.pop_back();
    return;
  }
  const node last = nodes_.back();
  nodes_.pop_back();
  settle(last, hole);
}

// Moves the hole at `place` up or down to where `moving` belongs, and fills it.
void deadline_heap::settle(node moving, std::size_t place) noexcept {
  // Half the depth of a binary heap, and so half the cache misses in a large one.
  constexpr std::size_t arity = 4;
  const auto sooner = [](const node& left, const node& right) {
    return left.due != right.due ? left.due < right.due : left.ticket < right.ticket;
  };
  const auto fill = [&](const node& with) { (nodes_[place] = with).entry->place = place; };

  for (; place > 0 && sooner(moving, nodes_[(place - 1) / arity]); place = (place - 1) / arity) {
    fill(nodes_[(place - 1) / arity]);
  }
  for (std::size_t eldest = arity * place + 1; eldest < nodes_.size(); eldest = arity * place + 1) {
    const node* const all = nodes_.data();
    const node* const child =
        std::min_element(all + eldest, all + std::min(eldest + arity, nodes_.size()), sooner);
    if (!sooner(*child, moving)) {
      break;
    }
    fill(*child);
    place = static_cast<std::size_t>(child - all);
  }
  fill(moving);
}

} // namespace weir::detail

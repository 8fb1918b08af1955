#include "weir/actors/time.hpp"

#include "weir/actors/detail/timer.hpp"

#include <fmt/core.h>

#include <tuple>

namespace weir {

std::string to_string(duration length) {
  if (length == forever) {
    return "forever";
  }
  const double milliseconds = std::chrono::duration<double, std::milli>{length}.count();
  return milliseconds < 1000 ? fmt::format("{:g}ms", milliseconds)
                             : fmt::format("{:g}s", milliseconds / 1000);
}

namespace detail {
namespace {

bool sooner(const deadline_entry& left, const deadline_entry& right) noexcept {
  return std::tie(left.due, left.ticket) < std::tie(right.due, right.ticket);
}

} // namespace

void deadline_heap::put(deadline_entry& entry, time_point due) {
  if (entry.place == deadline_entry::unlisted) {
    entries_.push_back(&entry);
    entry.place = entries_.size() - 1;
  }
  entry.due = due;
  entry.ticket = next_ticket_++;
  settle(entry, entry.place);
}

void deadline_heap::remove(deadline_entry& entry) noexcept {
  if (entry.place == deadline_entry::unlisted) {
    return;
  }
  deadline_entry& last = *entries_.back();
  entries_.pop_back();
  if (&last != &entry) {
    settle(last, entry.place);
  }
  entry.place = deadline_entry::unlisted;
}

// Moves the hole at `place` up or down to where `entry` belongs, and fills it.
void deadline_heap::settle(deadline_entry& entry, std::size_t place) noexcept {
  const auto move_hole_to = [&](std::size_t other) {
    entries_[place] = entries_[other];
    entries_[place]->place = place;
    place = other;
  };
  while (place > 0 && sooner(entry, *entries_[(place - 1) / 2])) {
    move_hole_to((place - 1) / 2);
  }
  for (std::size_t child = 2 * place + 1; child < entries_.size(); child = 2 * place + 1) {
    if (child + 1 < entries_.size() && sooner(*entries_[child + 1], *entries_[child])) {
      ++child;
    }
    if (!sooner(*entries_[child], entry)) {
      break;
    }
    move_hole_to(child);
  }
  entries_[place] = &entry;
  entry.place = place;
}

} // namespace detail
} // namespace weir

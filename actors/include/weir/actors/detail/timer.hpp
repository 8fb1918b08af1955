#pragma once

#include "weir/actors/time.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace weir::detail {

/// An entry of a `deadline_heap`, which knows its own place so that it can leave early.
struct deadline_entry {
  static constexpr std::size_t unlisted = SIZE_MAX;

  std::size_t place = unlisted;
};

/// A heap of deadlines. The standard heap algorithms cannot remove from the middle.
class deadline_heap {
public:
  /// Adds the entry, or moves it if it is here already.
  void put(deadline_entry& entry, time_point due);
  void remove(deadline_entry& entry) noexcept;

  [[nodiscard]] deadline_entry* first() const noexcept {
    return nodes_.empty() ? nullptr : nodes_.front().entry;
  }
  [[nodiscard]] time_point first_due() const noexcept {
    return nodes_.empty() ? never : nodes_.front().due;
  }

  /// Entries are numbered as they are put, and those due at one moment leave in that order.
  [[nodiscard]] std::uint64_t first_ticket() const noexcept { return nodes_.front().ticket; }
  [[nodiscard]] std::uint64_t next_ticket() const noexcept { return next_ticket_; }

private:
  /// It holds its own key, so that comparing touches no entry.
  struct node {
    time_point due;
    std::uint64_t ticket;
    deadline_entry* entry;
  };

  void settle(node moving, std::size_t place) noexcept;

  std::vector<node> nodes_;
  std::uint64_t next_ticket_ = 0;
};

class timer_queue;

/// A deadline inside the running actor. It takes no lock, and only that actor may touch it.
class timer : deadline_entry {
public:
  timer() = default;
  timer(const timer&) = delete;
  timer& operator=(const timer&) = delete;

  void start(time_point deadline);

  /// Expires once the actor's waiting messages, and other actors, have had a turn.
  void start_after_others();

  void cancel() noexcept {
    if (place != unlisted) {
      leave_queue();
    }
  }

protected:
  ~timer() { cancel(); }

private:
  friend timer_queue;

  virtual void expired() noexcept = 0;
  void leave_queue() noexcept;

  timer_queue* queue_ = nullptr;
};

} // namespace weir::detail

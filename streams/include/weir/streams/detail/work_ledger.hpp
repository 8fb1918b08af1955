#pragma once

#include "weir/actors/backoff.hpp"
#include "weir/actors/error.hpp"

#include <deque>
#include <optional>
#include <set>

namespace weir::detail {

/// Who has which element of a `distribute`, and who is to blame for a loss. Elements are known by
/// their position in the stream. It holds no element and does no I/O.
class work_ledger {
public:
  using position = std::uint64_t;

  /// What one worker has been given and has not finished.
  struct account {
    std::deque<std::pair<position, time_point>> given;
    std::size_t bytes = 0;

    /// It grows while results come back promptly, so a slow worker does not hoard.
    std::size_t limit = 2;
  };

  explicit work_ledger(std::uint32_t attempts) noexcept : attempts_{attempts} {}

  /// How many new elements to take from upstream.
  [[nodiscard]] std::size_t room(std::size_t workers) const noexcept;
  void admit(std::size_t bytes);

  /// The element that this worker should be given now, if any.
  std::optional<position> assign(account& worker, time_point now);

  /// Which element the worker's next result belongs to. Throws if it has none.
  position finish(account& worker, time_point now);

  /// Takes back a worker's elements. If it was lost to `cause` they are suspects, and each is next
  /// given to a worker alone. Throws once one has been alone with too many losses.
  void take_back(account& worker, const error* cause);

  /// The oldest element has been emitted.
  void retire() noexcept;

  [[nodiscard]] position oldest() const noexcept { return oldest_; }
  [[nodiscard]] bool has_unassigned() const noexcept {
    return !returned_.empty() || fresh_ < end();
  }

private:
  struct entry {
    std::size_t bytes;
    bool suspect = false;
    std::uint32_t losses = 0;
  };

  entry& at(position element) { return entries_[element - oldest_]; }
  [[nodiscard]] position end() const noexcept { return oldest_ + entries_.size(); }

  std::uint32_t attempts_;
  std::deque<entry> entries_;
  std::size_t bytes_ = 0;
  position oldest_ = 0;
  position fresh_ = 0; // The first that has never been given out.
  std::set<position> returned_;
};

} // namespace weir::detail

#pragma once

#include "weir/actors/error.hpp"
#include "weir/streams/detail/worker_pace.hpp"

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
    [[nodiscard]] bool idle() const noexcept { return given.empty(); }

    /// When it will have had elements and given no result for `length`.
    [[nodiscard]] time_point silent_for(duration length) const noexcept {
      return idle() ? never : later(silent_since, length);
    }

    std::deque<std::pair<position, time_point>> given;
    std::size_t bytes = 0;
    std::size_t last_result_bytes = 0;
    time_point silent_since;
    bool failing = false; ///< It has been lost, and has given no result since.
    worker_pace pace;
  };

  explicit work_ledger(std::uint32_t attempts) noexcept : attempts_{attempts} {}

  /// How many new elements to take from upstream.
  [[nodiscard]] std::size_t room(std::size_t workers) const noexcept;
  void admit(std::size_t bytes);

  /// The element that this worker should be given now, if any.
  std::optional<position> assign(account& worker, time_point now);

  /// Which element the worker's next result belongs to. Throws if it has none.
  position finish(account& worker, std::size_t result_bytes, time_point now);

  /// When to end the worker's input, in case it is holding its elements until it has more.
  [[nodiscard]] time_point flush_due(const account& worker, bool upstream_ended) const;

  /// Takes back a worker's elements.
  void take_back(account& worker);

  /// The same, making them suspects, each of which is next given to a worker alone. One that has
  /// been alone with too many losses is poison. A worker that does nothing but fail proves nothing
  /// while a sound one is busy, since that one is yet to have its turn.
  void lose(account& worker, const error& cause, bool sound_worker_is_busy);

  /// The oldest element has been emitted.
  void retire() noexcept;

  /// Not null once the oldest element is poison.
  [[nodiscard]] const error* failure() const noexcept {
    return oldest_ == poison_ ? &*poisoning_ : nullptr;
  }

  [[nodiscard]] position oldest() const noexcept { return oldest_; }
  [[nodiscard]] bool has_unassigned() const noexcept { return next() < std::min(end(), poison_); }

private:
  struct entry {
    std::size_t bytes; // Of the element, and later of its result.
    bool suspect = false;
    std::uint32_t losses = 0;
  };

  entry& at(position element) { return entries_[element - oldest_]; }
  [[nodiscard]] bool is_suspect(position element) const {
    return entries_[element - oldest_].suspect;
  }
  [[nodiscard]] position end() const noexcept { return oldest_ + entries_.size(); }
  [[nodiscard]] position next() const noexcept {
    return returned_.empty() ? fresh_ : *returned_.begin();
  }

  std::uint32_t attempts_;
  std::deque<entry> entries_;
  std::size_t bytes_ = 0;
  position oldest_ = 0;
  position fresh_ = 0; // The first that has never been given out.
  std::set<position> returned_;
  position poison_ = UINT64_MAX;
  std::optional<error> poisoning_;
};

} // namespace weir::detail

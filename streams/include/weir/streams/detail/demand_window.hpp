#pragma once

#include "weir/actors/time.hpp"

#include <algorithm>

namespace weir::detail {

/// How many elements a consumer asks for ahead: about what it gets through in a few milliseconds.
/// A fast one is then never left idle, and a slow one does not hoard.
class demand_window {
public:
  static constexpr std::size_t initial = 16;

  explicit demand_window(std::size_t most) noexcept : most_{most}, size_{std::min(initial, most)} {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// The consumer has taken `count` elements, and is busy with them.
  void took(std::size_t count, time_point now) noexcept {
    in_hand_ = count;
    since_ = now;
  }

  /// It has come back for more.
  void finished(time_point now) noexcept {
    if (in_hand_ == 0) {
      return;
    }
    const double fits = static_cast<double>(in_hand_)
                        * (horizon / std::max<seconds>(now - since_, std::chrono::nanoseconds{1}));
    const auto limit = static_cast<double>(std::min(size_ + 4 * in_hand_, most_));
    // One slow batch may only mean that the thread was preempted, so it at most halves the window.
    size_ = std::max({static_cast<std::size_t>(std::min(fits, limit)), size_ / 2, std::size_t{1}});
    in_hand_ = 0;
  }

private:
  using seconds = std::chrono::duration<double>;
  static constexpr seconds horizon{0.01};

  std::size_t most_;
  std::size_t size_;
  std::size_t in_hand_ = 0;
  time_point since_;
};

} // namespace weir::detail

#pragma once

#include "weir/actors/time.hpp"

#include <cstddef>

namespace weir::detail {

/// How many elements to trust one worker of a `distribute` with, learnt from its results.
class worker_pace {
public:
  static constexpr std::size_t max_limit = 1024;

  /// It grows while results come back promptly, so a slow worker does not hoard.
  [[nodiscard]] std::size_t limit() const noexcept { return limit_; }

  /// How long the worker may be silent before it is taken to be waiting for more elements.
  [[nodiscard]] duration linger() const noexcept { return linger_; }

  [[nodiscard]] bool batches() const noexcept { return least_ > min_limit; }

  void finished(time_point given_at, time_point now) noexcept;

  /// Its input was ended while it had `held` elements.
  void flushed(std::size_t held) noexcept;

  void lost() noexcept;

private:
  /// So that it has the next element while it works.
  static constexpr std::size_t min_limit = 2;

  std::size_t least_ = min_limit;
  std::size_t limit_ = min_limit;
  duration linger_ = std::chrono::seconds{1};
  std::size_t left_to_flush_ = 0;
  time_point first_flushed_at_ = never;
};

} // namespace weir::detail

#pragma once

#include "weir/actors/detail/descriptor.hpp"
#include "weir/actors/future.hpp"

#include <memory>

namespace weir::detail {

enum class direction : std::uint8_t { in, out };

/// A non-blocking descriptor whose readiness the I/O thread reports. Actors make the calls that
/// move bytes themselves, so a busy socket costs no change of thread and an idle one no buffer.
/// Any thread may use it.
class watched {
public:
  explicit watched(descriptor file);
  ~watched();

  [[nodiscard]] int get() const noexcept { return number_; }

  /// Completes when a call in that direction is worth trying again.
  future<> ready(direction way);

private:
  struct registration;

  int number_;
  std::unique_ptr<registration> registration_;
};

} // namespace weir::detail

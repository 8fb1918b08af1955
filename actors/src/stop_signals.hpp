#pragma once

#include <functional>
#include <memory>

namespace weir::detail {

/// While it lives, the first SIGINT or SIGTERM calls `on_signal` on the I/O thread. After that
/// they end the process again.
class stop_signals {
public:
  explicit stop_signals(std::function<void(int)> on_signal);
  ~stop_signals();

private:
  struct waiter;

  std::unique_ptr<waiter> waiter_;
};

} // namespace weir::detail

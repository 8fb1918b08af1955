#pragma once

#include "weir/streams/stage.hpp"

#include <mutex>

namespace weir::detail {

/// Which of a stage's inner scopes have been woken, so that it need not poll them all.
class wake_list {
public:
  explicit wake_list(run_scope& outer) : outer_{outer.waker()} {}

  /// Those woken since the last call, each once. Only the stage may call it, and the result is
  /// valid until it does so again.
  const std::vector<run_scope*>& take() noexcept;

private:
  friend waker;

  void add(run_scope* woken) noexcept;

  const waker outer_;
  std::mutex mutex_;
  std::vector<run_scope*> woken_;
  std::vector<run_scope*> taken_;
};

} // namespace weir::detail

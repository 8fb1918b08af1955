#pragma once

#include "weir/actors/context.hpp"

namespace weir::detail {

/// The parent of streams that no one awaits. It may be kept after that actor has stopped.
class stream_host {
public:
  explicit stream_host(context& parent) noexcept : parent_{&parent}, kept_{parent.self()} {}

  /// Runs `work` in a new child, which crashes if it throws. If the parent has stopped, `work` is
  /// dropped.
  void run(task<> work) const noexcept;

  /// A promise whose future any thread may wait for, also in a test's `world`.
  template <class T = void>
  [[nodiscard]] auto make_promise() const {
    return make_promise_at<T>(kept_.endpoint());
  }

private:
  context* parent_;
  any_ref kept_;
};

} // namespace weir::detail

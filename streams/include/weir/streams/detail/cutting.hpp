#pragma once

#include "weir/streams/stage.hpp"

#include <optional>

namespace weir::detail {

/// The stage that takes one large element at a time, and emits the pieces that a cutter makes:
///
///     std::size_t wanted(std::size_t demand);   // the demand to pass upstream
///     void add(In&&);                           // only while it is empty
///     bool empty();
///     void cut(std::size_t demand, Emit& emit); // as a stage would pull
///     void finish();                            // optional: upstream has completed
template <class Upstream, class Cutter>
class cutting {
public:
  using value_type = typename Cutter::value_type;

  cutting(Upstream upstream, Cutter cutter)
      : upstream_{std::move(upstream)}, cutter_{std::move(cutter)} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (!ended_ && cutter_.empty()) {
      const auto state = try_pull(upstream_, demand == 0 ? 0 : cutter_.wanted(demand),
                                  [this](element_of<Upstream>&& whole) {
                                    cutter_.add(std::move(whole));
                                    return false;
                                  });
      if (state.value_or(progress::done) == progress::done) {
        ended_ = state.map([](progress) {});
      } else if (cutter_.empty()) {
        return *state;
      }
    }
    if (demand > 0 && !cutter_.empty()) {
      cutter_.cut(demand, emit);
    }
    if (!ended_ || !cutter_.empty()) {
      return progress::ready;
    }
    value_or_raise(*ended_);
    if constexpr (requires { cutter_.finish(); }) {
      if (!std::exchange(finished_, true)) {
        cutter_.finish();
      }
    }
    return cutter_.empty() ? progress::done : progress::ready;
  }

  [[nodiscard]] const Cutter& cutter() const noexcept { return cutter_; }

private:
  Upstream upstream_;
  Cutter cutter_;
  std::optional<result<void>> ended_;
  bool finished_ = false;
};

} // namespace weir::detail

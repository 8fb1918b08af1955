#pragma once

#include "weir/streams/detail/open_stages.hpp"

#include <algorithm>
#include <functional>

namespace weir::detail {

enum class flatten : std::uint8_t { in_turn, together, latest };

/// Makes a source of each element, and emits from those that are open. It buffers nothing: an
/// inner source is pulled straight into `emit`.
template <flatten Mode, class Upstream, class Make>
class flattening {
  using inner_source = std::remove_cvref_t<std::invoke_result_t<Make&, element_of<Upstream>>>;

public:
  using value_type = element_of<inner_source>;

  flattening(Upstream upstream, std::size_t slots, Make make, run_scope& scope)
      : outer_{std::move(upstream)}, slots_{slots}, make_{std::move(make)}, open_{scope} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    outlet out{demand, emit};
    // The outer source and the inner ones go first in turn, so that neither starves the other.
    outer_first_ = Mode != flatten::in_turn && !outer_first_;
    bool ready = !outer_first_ && open_.serve(out);
    ready = open_more(out) || ready;
    if (outer_.failure() && Mode != flatten::in_turn) {
      return outer_.finish();
    }
    if (outer_first_) {
      ready = open_.serve(out) || ready;
    }
    return outer_.ended() && open_.size() == 0 ? outer_.finish() : ready_if(ready);
  }

private:
  [[nodiscard]] std::size_t free_slots() const noexcept {
    return Mode == flatten::latest ? 1 : slots_ - open_.size();
  }

  // Returns true if there is more to do without waiting.
  template <class Emit>
  bool open_more(outlet<Emit>& out) {
    bool ready = false;
    progress state = progress::ready;
    std::size_t budget = out.room();
    do {
      const std::size_t wanted = std::min({budget, out.room(), free_slots()});
      budget -= wanted;
      state = outer_.pull(wanted, out, [&](element_of<Upstream>&& element) {
        if constexpr (Mode == flatten::latest) {
          open_.cancel_all();
        }
        ready = open_.open(std::invoke(make_, std::move(element)), out) || ready;
        return out.room() > 0;
      });
    } while (state == progress::ready && std::min({budget, out.room(), free_slots()}) > 0);
    return ready || (state == progress::ready && free_slots() > 0);
  }

  inlet<Upstream> outer_;
  std::size_t slots_;
  Make make_;
  open_stages<stage_of<inner_source>> open_;
  bool outer_first_ = false;
};

template <flatten Mode, class Make>
auto flattened(std::size_t slots, Make make, operator_name name = {}) {
  expect_at_least_one(slots, "the number of sources open at once");
  return calling_operation(
      std::move(make),
      [slots](auto upstream, Make own, run_scope& scope) {
        using made = std::invoke_result_t<Make&, element_of<decltype(upstream)>>;
        constexpr bool is_source = source_like<std::remove_cvref_t<made>>;
        static_assert(is_source,
                      "weir: this function must return a source; for a container, use expand.");
        if constexpr (is_source) {
          return flattening<Mode, decltype(upstream), Make>{std::move(upstream), slots,
                                                            std::move(own), scope};
        } else {
          return upstream;
        }
      },
      name);
}

} // namespace weir::detail

#pragma once

#include "weir/streams/detail/ports.hpp"
#include "weir/streams/detail/producing.hpp"

#include <functional>

namespace weir::detail {

template <class Upstream, class Spread>
class expanding {
  using in = element_of<Upstream>;
  using spread_result = std::invoke_result_t<Spread&, in>;
  using range = std::remove_cvref_t<spread_result>;

public:
  using value_type = item_of<range>;

  expanding(Upstream upstream, Spread spread)
      : in_{std::move(upstream)}, open_{std::make_unique<place>(std::move(spread))} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    outlet out{demand, emit};
    if (open_->items && !read_on(out)) {
      return progress::ready;
    }
    const progress state = in_.pull(out.room(), out, [&](in&& element) {
      open_->items.emplace(open_->spread, std::move(element));
      return read_on(out) && out.room() > 0;
    });
    if (open_->items) {
      return progress::ready;
    }
    return in_.ended() ? in_.finish() : state;
  }

private:
  // A view's items belong to someone else, who may still want them.
  static constexpr bool moves =
      requires { typename range::allocator_type; } || !copyable_items<range>;

  struct cursor {
    cursor(Spread& spread, in&& given)
        : element{std::move(given)}, all(std::invoke(spread, std::move(element))),
          next{std::begin(all)}, end{std::end(all)} {}

    in element;
    range all;
    decltype(std::begin(std::declval<range&>())) next;
    decltype(std::end(std::declval<range&>())) end;
  };

  // On the heap, since iterators and views would not survive a move of the stage.
  struct place {
    explicit place(Spread given) : spread{std::move(given)} {}

    Spread spread;
    std::optional<cursor> items;
  };

  // Returns true if the range is used up.
  template <class Emit>
  bool read_on(outlet<Emit>& out) {
    cursor& items = *open_->items;
    try {
      for (; out.room() > 0 && items.next != items.end; ++items.next) {
        out(item_at<value_type, moves>(items.next));
      }
    } catch (...) {
      open_->items.reset();
      throw;
    }
    if (items.next == items.end) {
      open_->items.reset();
    }
    return !open_->items;
  }

  inlet<Upstream> in_;
  std::unique_ptr<place> open_;
};

} // namespace weir::detail

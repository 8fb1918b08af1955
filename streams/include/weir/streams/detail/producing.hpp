#pragma once

#include "weir/streams/pipeline.hpp"

#include <iterator>

// The stages at the head of a stream that never wait.
namespace weir::detail {

template <class T>
struct ending {
  using value_type = T;

  template <class Emit>
  progress pull(std::size_t /*demand*/, Emit&& /*emit*/) {
    if (failure) {
      std::rethrow_exception(failure);
    }
    return progress::done;
  }

  std::exception_ptr failure;
};

template <class Next>
class producing {
public:
  using value_type = typename std::invoke_result_t<Next&>::value_type;

  explicit producing(Next next) : next_{std::move(next)} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    for (bool more = true; more && demand > 0; --demand) {
      std::optional<value_type> element = next_();
      if (!element) {
        return progress::done;
      }
      more = emit(std::move(*element));
    }
    return progress::ready;
  }

private:
  Next next_;
};

/// Opens its source at the first pull, so that a failure to do so is the stream's own, which a
/// later stage can recover from.
template <class Make>
class deferring {
  using made = std::invoke_result_t<const Make&>;

public:
  using value_type = element_of<made>;

  deferring(Make make, run_scope& scope) : make_{std::move(make)}, scope_{&scope} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (!stage_) {
      stage_.emplace(std::as_const(make_)().open(*scope_));
    }
    return stage_->pull(demand, emit);
  }

private:
  Make make_;
  run_scope* scope_;
  std::optional<stage_of<made>> stage_;
};

template <class Range>
concept iterable = requires(Range& range) { std::begin(range) != std::end(range); };

template <class Range>
using item_of = std::iter_value_t<decltype(std::begin(std::declval<Range&>()))>;

template <class Range>
concept copyable_items =
    std::constructible_from<item_of<Range>, decltype(*std::begin(std::declval<Range&>()))>;

template <class Item, bool Moves, class Iterator>
Item item_at(Iterator& place) {
  if constexpr (Moves) {
    return Item(std::move(*place));
  } else {
    return Item(*place);
  }
}

template <class Range>
struct kept_range {
  explicit kept_range(Range given) : range(std::move(given)) {}

  Range range;
  std::atomic<bool> spent = false; // Only picks one run, so it pairs with nothing.
};

[[noreturn]] void throw_spent();

template <class Range>
class iterating {
public:
  using value_type = item_of<Range>;

  explicit iterating(std::shared_ptr<kept_range<Range>> kept)
      : kept_{claim(std::move(kept))}, next_{std::begin(range())}, end_{std::end(range())} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    for (bool more = true; more && demand > 0 && next_ != end_; --demand, ++next_) {
      more = emit(item_at<value_type, !copies>(next_));
    }
    return next_ == end_ ? progress::done : progress::ready;
  }

private:
  static constexpr bool copies = copyable_items<Range>;
  static constexpr bool shared = copies && iterable<const Range>;
  using viewed = std::conditional_t<shared, const Range, Range>;

  static auto claim(std::shared_ptr<kept_range<Range>> kept) {
    if constexpr (!shared && copies && std::copy_constructible<Range>) {
      return std::make_shared<kept_range<Range>>(kept->range); // A view that changes as it is read.
    } else {
      if (!shared && kept->spent.exchange(true, std::memory_order_relaxed)) {
        throw_spent();
      }
      return kept;
    }
  }

  [[nodiscard]] viewed& range() const noexcept { return kept_->range; }

  std::shared_ptr<kept_range<Range>> kept_;
  decltype(std::begin(std::declval<viewed&>())) next_;
  decltype(std::end(std::declval<viewed&>())) end_;
};

} // namespace weir::detail

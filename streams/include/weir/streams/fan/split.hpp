#pragma once

#include "weir/streams/detail/splitting.hpp"

#include <functional>

// Sinks that feed several sinks, and give their results as a tuple (`std::monostate` for `void`).
// All run in one actor; start a sink with `hop()` to give it its own. Each has a buffer like a
// hop's. A sink that ends early leaves the others running, and upstream is cancelled when all have
// ended. A sink's failure cancels everything. Upstream's reaches each sink after its elements.
namespace weir {
namespace detail {

[[noreturn]] void throw_no_such_branch(std::size_t index, std::size_t branches);

struct copy_to_all {
  template <class T>
  void operator()(T element, branch_writers<T>& branches) const {
    static_assert(std::copy_constructible<T>, "weir: broadcast must copy the stream's elements.");
    for (std::size_t each = 0; each + 1 < branches.size(); ++each) {
      branches[each].staged().push(T(element));
    }
    branches.back().staged().push(std::move(element));
  }
};

template <class Choose>
struct move_to_chosen {
  template <class T>
  void operator()(T element, branch_writers<T>& branches) {
    const auto index = static_cast<std::size_t>(std::invoke(choose, std::as_const(element)));
    if (index >= branches.size()) {
      throw_no_such_branch(index, branches.size());
    }
    branches[index].staged().push(std::move(element));
  }

  Choose choose;
};

/// Deals elements out in turn among the branches that have room.
template <class T>
class dealing {
public:
  template <class Upstream>
  progress operator()(Upstream& upstream, branch_writers<T>& branches, std::size_t budget) {
    // Read first, so that a branch which goes after this is either reclaimed or waited for.
    const bool settled = std::all_of(branches.begin(), branches.end(),
                                     [](auto& each) { return each.caught_up() || each.gone(); });
    budget = std::min(budget, survey(branches));
    std::size_t bytes = 0;
    const auto deal = [&](T&& element) {
      do {
        next_ = next_ + 1 < rooms_.size() ? next_ + 1 : 0;
      } while (rooms_[next_] == 0);
      --rooms_[next_];
      bytes += bytes_of(element);
      branches[next_].staged().push(std::move(element));
      return bytes < max_batch_bytes && !slice_over();
    };
    if (!returned_.empty()) {
      returned_.drain(budget, deal);
      return ready_if(budget > 0);
    }
    if (!end_) {
      const auto state = try_pull(upstream, budget, deal);
      if (state && *state != progress::done) {
        return ready_if(budget > 0 && *state == progress::ready);
      }
      end_ = state;
      return progress::ready;
    }
    // The end is held back while a branch might still leave elements for the others.
    return settled ? value_or_raise(*end_) : progress::waiting;
  }

private:
  std::size_t survey(branch_writers<T>& branches) {
    std::size_t total = 0;
    rooms_.clear();
    for (auto& each : branches) {
      const bool gone = each.gone();
      if (gone) {
        each.reclaim(returned_);
      }
      total += rooms_.emplace_back(gone ? 0 : each.room());
    }
    return total;
  }

  std::vector<std::size_t> rooms_;
  std::size_t next_ = SIZE_MAX;
  batch<T> returned_;
  std::optional<result<progress>> end_;
};

struct make_dealing {
  template <class T>
  dealing<T> operator()(std::type_identity<T> /*element*/) const {
    return {};
  }
};

} // namespace detail

/// Gives every sink a copy of every element, at the pace of the slowest.
template <detail::operation_like... Sinks>
  requires(sizeof...(Sinks) > 0)
auto broadcast(Sinks... sinks) {
  return detail::split([](auto) { return detail::at_slowest_pace<detail::copy_to_all>{}; },
                       std::make_tuple(std::move(sinks)...));
}

/// Gives each element to the sink whose index is `choose(element)`; for a `bool`, the first sink
/// gets `false`. It waits while any sink's buffer is full. An index with no sink fails the stream,
/// and an element for a sink that has ended is dropped.
template <std::copy_constructible Choose, detail::operation_like... Sinks>
  requires(sizeof...(Sinks) > 0)
auto partition(Choose choose, Sinks... sinks) {
  return detail::split(
      [choose = std::move(choose)](auto) {
        return detail::at_slowest_pace<detail::move_to_chosen<Choose>>{{choose}};
      },
      std::make_tuple(std::move(sinks)...));
}

/// Gives each element to one sink, in turn among those that have room, so a quick sink gets more.
/// What waits for a sink that ends early goes to the others.
template <detail::operation_like... Sinks>
  requires(sizeof...(Sinks) > 0)
auto balance(Sinks... sinks) {
  return detail::split(detail::make_dealing{}, std::make_tuple(std::move(sinks)...));
}

/// The same among `copies` runs of one sink, giving a vector of their results.
template <detail::operation_like Sink>
auto balance(std::size_t copies, const Sink& sink) {
  detail::expect_at_least_one(copies, "the number of sinks");
  return detail::split(detail::make_dealing{}, std::vector<Sink>(copies, sink));
}

} // namespace weir

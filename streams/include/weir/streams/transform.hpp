#pragma once

#include "weir/streams/detail/fifo.hpp"
#include "weir/streams/detail/ports.hpp"

namespace weir {

/// Where the step of a `transform` puts its results. Take it as `auto&`.
template <class T, class Emit>
class emitter {
public:
  emitter(detail::outlet<Emit>& out, detail::fifo<T>& surplus) noexcept
      : out_{out}, surplus_{surplus} {}

  /// Emits `element`, or keeps it until there is demand.
  void operator()(T element) {
    if (out_.room() > 0) {
      out_(std::move(element));
    } else {
      surplus_.push(std::move(element));
    }
  }

  /// Cancels upstream, and completes the stream after what has been emitted.
  void finish() noexcept { finished_ = true; }

  [[nodiscard]] bool finished() const noexcept { return finished_; }

private:
  detail::outlet<Emit>& out_;
  detail::fifo<T>& surplus_;
  bool finished_ = false;
};

namespace detail {

template <class Out, class Upstream, class Step>
class transforming {
public:
  using value_type = Out;

  transforming(Upstream upstream, Step step) : in_{std::move(upstream)}, step_{std::move(step)} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    outlet out{demand, emit};
    while (!surplus_.empty() && out.room() > 0) {
      out(surplus_.pop());
    }
    const progress state = surplus_.empty() && !in_.ended() ? feed(out) : progress::ready;
    if (!surplus_.empty()) {
      return progress::ready;
    }
    return in_.ended() ? in_.finish() : state;
  }

private:
  template <class Emit>
  progress feed(outlet<Emit>& out) {
    emitter<Out, Emit> results{out, surplus_};
    const progress state = in_.pull(out.room(), out, [&](element_of<Upstream>&& element) {
      step_(std::move(element), results);
      return out.room() > 0 && !results.finished();
    });
    if (results.finished()) {
      in_.close();
    } else if (in_.ended()) {
      in_.attempt(out, [&] { conclude(results); });
    }
    return state;
  }

  template <class Results>
  void conclude([[maybe_unused]] Results& results) {
    if (in_.failure()) {
      if constexpr (requires { step_.on_error(results); }) {
        step_.on_error(results);
      }
    } else if constexpr (requires { step_.on_complete(results); }) {
      step_.on_complete(results);
    }
  }

  inlet<Upstream> in_;
  Step step_;
  fifo<Out> surplus_;
};

template <class Out, class Upstream, class Step>
auto transformed(Upstream upstream, Step step) {
  return transforming<Out, Upstream, Step>{std::move(upstream), std::move(step)};
}

} // namespace detail

/// An operator of your own, that gives `Out`s, or the type that it takes if there is no `Out`.
/// `step(element, out)` calls `out(result)` any number of times, and may call `out.finish()`.
/// If `step` has a member `on_complete(out)` or `on_error(out)`, that emits before the end passes.
///
/// Each run gets its own copy of `step`. Results beyond the demand are kept, and upstream is not
/// pulled until they have gone, so it holds at most what one call emits.
template <class Out = void, std::copy_constructible Step>
auto transform(Step step) {
  return stage_operation([step = std::move(step)]<class Upstream>(Upstream upstream, run_scope&) {
    using out = std::conditional_t<std::is_void_v<Out>, element_of<Upstream>, Out>;
    return detail::transformed<out>(std::move(upstream), step);
  });
}

} // namespace weir

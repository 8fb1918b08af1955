#pragma once

#include "weir/streams/detail/ports.hpp"
#include "weir/streams/sources.hpp"
#include "weir/streams/steps.hpp"

// These see only failures from upstream, after the elements that came before. A handler that throws
// fails the stream with that, so `error::raise` passes on a failure that it does not want.
namespace weir {
namespace detail {

template <class Upstream, class Handle>
class recovering {
  using fallback = std::invoke_result_t<Handle&, const error&>;

public:
  using value_type = element_of<Upstream>;

  recovering(Upstream upstream, Handle handle, run_scope& scope)
      : in_{std::move(upstream)}, handle_{std::move(handle)}, scope_{&scope} {
    static_assert(std::same_as<element_of<fallback>, value_type>,
                  "weir: what replaces a failure must have the stream's type of element.");
  }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    outlet out{demand, emit};
    if (!fallback_) {
      if (const progress state = in_.pull(demand, out, out); !in_.failure()) {
        return state;
      }
      fallback_.emplace(handle_(error::from(in_.failure())).open(*scope_));
    }
    return fallback_->pull(out.room(), emit);
  }

private:
  inlet<Upstream> in_;
  Handle handle_;
  run_scope* scope_;
  std::optional<stage_of<fallback>> fallback_;
};

/// The operator that recovers with the source `handle(std::type_identity<Element>{}, error)`.
template <class Handle>
auto recovered(Handle handle) {
  return stage_operation(
      [handle = std::move(handle)]<class Upstream>(Upstream upstream, run_scope& scope) {
        return recovering{std::move(upstream),
                          [own = handle](const error& cause) mutable {
                            return own(std::type_identity<element_of<Upstream>>{}, cause);
                          },
                          scope};
      });
}

template <class Function>
struct attempting {
  template <class T>
  using outcome = result<stored<eventual_result_t<Function&, T>>>;

  template <class T>
  outcome<T> operator()(T&& element) {
    try {
      return std::invoke(function, std::forward<T>(element));
    } catch (...) {
      return tl::make_unexpected(error::from(std::current_exception()));
    }
  }

  template <class T>
    requires awaitable<std::invoke_result_t<Function&, T>>
  task<outcome<T>> operator()(T&& element) {
    try {
      if constexpr (std::is_void_v<eventual_result_t<Function&, T>>) {
        co_await std::invoke(function, std::forward<T>(element));
        co_return std::monostate{};
      } else {
        co_return co_await std::invoke(function, std::forward<T>(element));
      }
    } catch (...) {
      co_return tl::make_unexpected(error::from(std::current_exception()));
    }
  }

  Function function;
};

} // namespace detail

/// Goes on with the source that `handle(error)` returns.
template <std::invocable<const error&> Handle>
auto recover_with(Handle handle) {
  static_assert(source_like<std::invoke_result_t<Handle&, const error&>>,
                "weir: recover_with needs a function that returns a source; see recover.");
  return detail::recovered(
      [handle = std::move(handle)](auto /*element*/, const error& cause) mutable {
        return handle(cause);
      });
}

/// Emits `handle(error)` as the last element, and completes.
template <std::invocable<const error&> Handle>
auto recover(Handle handle) {
  return detail::recovered(
      [handle = std::move(handle)]<class T>(std::type_identity<T>, const error& cause) mutable {
        return values<T>(handle(cause));
      });
}

/// Fails with the exception that `change(error)` returns instead.
template <std::invocable<const error&> Change>
auto map_error(Change change) {
  return detail::recovered(
      [change = std::move(change)]<class T>(std::type_identity<T>, const error& cause) mutable {
        return failed<T>(change(cause));
      });
}

/// Wraps the function of a `map` or a `map_async`, so that it gives a `result` and never throws.
template <std::copy_constructible Function>
auto attempt(Function function) {
  return detail::attempting<Function>{std::move(function)};
}

/// Emits the value of each `result`, and calls `report(error)` for each that has none:
/// `map_async(8, attempt(fetch)) | skip_errors(report)`.
template <std::invocable<const error&> Report>
auto skip_errors(Report report) {
  return filter_map([report = std::move(report)]<class Result>(Result outcome) mutable {
    static_assert(
        requires { outcome.error(); },
        "weir: skip_errors needs a stream of results; wrap the function in attempt.");
    if (!outcome) {
      report(outcome.error());
    }
    return outcome;
  });
}

} // namespace weir

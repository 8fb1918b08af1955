#pragma once

#include "weir/streams/detail/consumers.hpp"
#include "weir/streams/map_async.hpp"
#include "weir/streams/run.hpp"
#include "weir/streams/slices.hpp"

// `source | sink` is a task, which gives the sink's result or throws the stream's failure.
namespace weir {
namespace detail {

template <class Use>
auto used_by(Use use, operator_name name = {}) {
  return consumer_operation(
      [use = std::move(use)](auto /*element*/) { return using_each<Use>{use}; }, name);
}

struct cancelling {
  [[nodiscard]] progress advance(std::size_t /*budget*/) const noexcept { return progress::done; }
  void result() const noexcept {}
};

} // namespace detail

/// Gives `initial` with every element added to it. `add(total, element)` either returns the new
/// total, or takes `total` by reference, changes it and returns nothing.
template <std::copy_constructible Total, std::copy_constructible Add>
auto fold(Total initial, Add add) {
  return consumer_operation([initial = std::move(initial), add = std::move(add)](auto /*element*/) {
    return detail::folding<Total, Add>{initial, add};
  });
}

/// As `fold`, starting from the first element. An empty stream fails with `errc::not_found`.
template <std::copy_constructible Add>
auto reduce(Add add) {
  return consumer_operation([add = std::move(add)]<class T>(std::type_identity<T>) {
    return detail::reducing<T, Add>{add};
  });
}

/// Gives the number of elements.
inline auto count() {
  return fold(std::size_t{0}, [](std::size_t so_far, const auto&) { return so_far + 1; });
}

/// Gives all the elements.
inline auto to_vector() {
  return consumer_operation([]<class T>(std::type_identity<T>) {
    const auto add = [](std::vector<T>& all, T&& each) { all.push_back(std::move(each)); };
    return detail::folding<std::vector<T>, decltype(add)>{{}, add};
  });
}

/// Gives the last element, as a `std::optional`.
inline auto last() {
  return consumer_operation([]<class T>(std::type_identity<T>) { return detail::keeping<T>{}; });
}

/// Gives the first element, as a `std::optional`. It asks for one, and then cancels the stream.
inline auto first() {
  return take(1) | last();
}

/// Runs the stream to its end, and drops the elements.
inline auto ignore() {
  return detail::used_by([](const auto& /*element*/) {});
}

/// Starts the stream and cancels it, asking for nothing.
inline auto cancel() {
  return terminal_operation([](auto /*upstream*/, run_scope&) { return detail::cancelling{}; });
}

/// Calls `use(element)` for each element. If that returns a task or a future, the next element
/// waits for it.
template <std::copy_constructible Use>
auto for_each(Use use) {
  return operation{[use = std::move(use)]<source_like Source>(Source upstream) {
    detail::expect_callable<Use, element_of<Source>>();
    if constexpr (!std::invocable<Use&, element_of<Source>>) {
      return task<>{};
    } else if constexpr (awaitable<std::invoke_result_t<Use&, element_of<Source>>>) {
      return std::move(upstream) | map_async(1, use) | ignore();
    } else {
      return std::move(upstream) | detail::used_by(use, "for_each");
    }
  }};
}

/// Sends each element to `actor`, waiting while its mailbox is full. It ends when the last is in
/// the mailbox, and fails with `errc::stopped` if a send finds that the actor has stopped.
template <class Protocol>
auto send_to(ref<Protocol> actor) {
  return for_each(
      [actor = std::move(actor)](auto element) { return actor.send(std::move(element)); });
}

} // namespace weir

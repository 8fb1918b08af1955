#pragma once

#include "weir/actors/future.hpp"
#include "weir/actors/this_actor.hpp"

#include <array>
#include <span>
#include <tuple>
#include <variant>
#include <vector>

namespace weir {
namespace detail {

/// Runs tasks side by side until `needed` have finished or one has failed. It gives the index of
/// the last to finish, or throws the failure.
class join final : task_observer {
public:
  join(std::span<task_base* const> tasks, std::size_t needed) noexcept
      : tasks_{tasks}, needed_{needed} {}

  bool await_ready();
  void await_suspend(std::coroutine_handle<> waiter) noexcept { waiter_ = waiter; }
  std::size_t await_resume() const;

private:
  void finished(task_frame& frame) noexcept override;
  bool count(task_frame& frame) noexcept;

  std::span<task_base* const> tasks_;
  std::size_t needed_;
  task_frame* last_ = nullptr;
  std::coroutine_handle<> waiter_;
};

template <class T>
stored<T> take_stored(task<T>& finished) {
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return finished.take();
  }
}

// The tasks move into locals here, so that the losers are cancelled before the caller resumes.
template <class... Ts>
task<std::tuple<stored<Ts>...>> all_of(std::tuple<task<Ts>...> given) {
  auto tasks = std::move(given);
  const auto each = std::apply(
      [](auto&... one) { return std::array<task_base*, sizeof...(Ts)>{&one...}; }, tasks);
  co_await join{each, each.size()};
  co_return std::apply([](auto&... one) { return std::tuple<stored<Ts>...>{take_stored(one)...}; },
                       tasks);
}

template <class... Ts, std::size_t... Index>
task<std::variant<stored<Ts>...>> first_of(std::tuple<task<Ts>...> given,
                                           std::index_sequence<Index...> /*indices*/) {
  auto tasks = std::move(given);
  const std::array<task_base*, sizeof...(Ts)> each{&std::get<Index>(tasks)...};
  const std::size_t winner = co_await join{each, 1};
  std::optional<std::variant<stored<Ts>...>> first;
  ((Index == winner
        ? void(first.emplace(std::in_place_index<Index>, take_stored(std::get<Index>(tasks))))
        : void()),
   ...);
  co_return std::move(*first);
}

template <awaitable Awaitable>
struct task_list {
  explicit task_list(std::vector<Awaitable> awaited) {
    tasks.reserve(awaited.size());
    for (Awaitable& one : awaited) {
      each.push_back(&tasks.emplace_back(as_task(std::move(one))));
    }
  }

  std::vector<task<awaited_t<Awaitable>>> tasks;
  std::vector<task_base*> each;
};

[[noreturn]] void throw_timeout(duration limit);

} // namespace detail

/// Awaits all side by side, and gives a tuple of their results (`std::monostate` for `void`).
/// The first failure cancels the rest and is thrown.
template <awaitable... Awaitables>
auto when_all(Awaitables... awaited) {
  return detail::all_of(std::make_tuple(detail::as_task(std::move(awaited))...));
}

/// As above, giving a vector of the results in the order of `awaited`.
template <awaitable Awaitable>
task<std::vector<detail::stored<awaited_t<Awaitable>>>> when_all(std::vector<Awaitable> awaited) {
  detail::task_list list{std::move(awaited)};
  co_await detail::join{list.each, list.each.size()};
  std::vector<detail::stored<awaited_t<Awaitable>>> results;
  results.reserve(list.tasks.size());
  for (auto& one : list.tasks) {
    results.push_back(detail::take_stored(one));
  }
  co_return results;
}

/// Gives the first result as a variant, or throws the first failure, and cancels the rest.
template <awaitable First, awaitable... Rest>
auto when_any(First first, Rest... rest) {
  return detail::first_of(
      std::make_tuple(detail::as_task(std::move(first)), detail::as_task(std::move(rest))...),
      std::index_sequence_for<First, Rest...>{});
}

/// As above, giving the winner's index and result. An empty vector is `errc::invalid_argument`.
template <awaitable Awaitable>
task<std::pair<std::size_t, detail::stored<awaited_t<Awaitable>>>>
when_any(std::vector<Awaitable> awaited) {
  detail::task_list list{std::move(awaited)};
  const std::size_t winner = co_await detail::join{list.each, 1};
  co_return {winner, detail::take_stored(list.tasks[winner])};
}

/// Gives the result of `awaited`, or cancels it after `limit` and throws `errc::timeout`.
template <awaitable Awaitable>
task<awaited_t<Awaitable>> timeout(duration limit, Awaitable awaited) {
  auto first = co_await when_any(std::move(awaited), sleep(limit));
  if (first.index() != 0) {
    detail::throw_timeout(limit);
  }
  if constexpr (!std::is_void_v<awaited_t<Awaitable>>) {
    co_return std::get<0>(std::move(first));
  }
}

/// Gives the result of `awaited` or what it threw, as a value.
template <awaitable Awaitable>
task<result<awaited_t<Awaitable>>> attempt(Awaitable awaited) {
  try {
    if constexpr (std::is_void_v<awaited_t<Awaitable>>) {
      co_await std::move(awaited);
      co_return result<void>{};
    } else {
      co_return co_await std::move(awaited);
    }
  } catch (...) {
    co_return tl::make_unexpected(error::from(std::current_exception()));
  }
}

} // namespace weir

#pragma once

#include "weir/messaging/detail/tracing.hpp"

#include <functional>

// What a handler's signature says, and how its results become messages.
namespace weir::messaging::detail {

template <class Result, class Argument>
Argument argument_of(const std::function<Result(Argument)>&);

/// A function or a lambda with one parameter, whose type is written out.
template <class Function>
concept handler_function = requires(Function function) { argument_of(std::function{function}); };

/// A result stands for one message, or for as many as an optional or a vector holds.
template <class Result>
struct item_of : std::type_identity<Result> {};

template <class Item>
struct item_of<std::optional<Item>> : std::type_identity<Item> {};

template <class Item>
struct item_of<std::vector<Item>> : std::type_identity<Item> {};

template <handler_function Function>
struct signature {
  using argument = decltype(argument_of(std::function{std::declval<Function>()}));
  using result = weir::detail::eventual_result_t<Function&, argument>;
  using in = payload_t<std::remove_cvref_t<argument>>;
  using out = payload_t<weir::detail::stored<typename item_of<result>::type>>;

  static constexpr bool takes_message = is_message<std::remove_cvref_t<argument>>;
  static constexpr bool manual = takes_message && std::is_convertible_v<argument, message<in>>;
  static constexpr bool awaits = awaitable<std::invoke_result_t<Function&, argument>>;
};

template <class Item, class Messages>
void add_result(Item&& item, metadata about, receipt duty, Messages& made) {
  if constexpr (!is_message<std::remove_cvref_t<Item>>) {
    made.emplace_back(std::forward<Item>(item), std::move(about), std::move(duty));
  } else {
    std::remove_cvref_t<Item> added = std::forward<Item>(item);
    stamp_trace(added);
    added.receipt = receipt::joining(std::move(added.receipt), std::move(duty));
    made.emplace_back(std::move(added));
  }
}

/// Adds a message for each item of `result`, and hands `duty` on to them.
template <class Result, class Messages>
void add_results(Result result, metadata& about, receipt& duty, Messages& made) {
  using item = typename item_of<Result>::type;
  if constexpr (std::same_as<Result, item>) {
    add_result(std::move(result), std::move(about), std::move(duty), made);
  } else if constexpr (std::same_as<Result, std::optional<item>>) {
    if (result) {
      add_result(std::move(*result), std::move(about), std::move(duty), made);
    } else {
      duty.ack();
    }
  } else {
    for (auto&& each : result) {
      add_result(static_cast<item&&>(each), about, duty.share(), made);
    }
    duty.ack();
  }
}

} // namespace weir::messaging::detail

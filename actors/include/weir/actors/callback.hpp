#pragma once

#include "weir/actors/task.hpp"

#include <functional>
#include <memory>

namespace weir {

/// A plain function or a coroutine that an actor calls later. It may be move-only, and a lambda's
/// captures stay alive for as long as any call of it runs.
template <class... Args>
class callback {
public:
  callback() = default;

  template <class Function>
    requires(!std::same_as<Function, callback> && std::invocable<Function&, Args...>)
  callback(Function function)
      : call_{[shared = std::make_shared<Function>(std::move(function))](Args... args) {
          return run<Function>(shared, std::forward<Args>(args)...);
        }} {}

  task<> operator()(Args... args) const { return call_(std::forward<Args>(args)...); }

  explicit operator bool() const noexcept { return static_cast<bool>(call_); }

private:
  template <class Function>
  static task<> run(std::shared_ptr<Function> function, Args... args) {
    if constexpr (awaitable<std::invoke_result_t<Function&, Args...>>) {
      co_await (*function)(std::forward<Args>(args)...);
    } else {
      (*function)(std::forward<Args>(args)...);
    }
    co_return;
  }

  std::function<task<>(Args...)> call_;
};

} // namespace weir

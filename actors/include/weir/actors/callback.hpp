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
      : function_{std::make_shared<Function>(std::move(function))}, call_{&run<Function>} {}

  task<> operator()(Args... args) const {
    if (!function_) {
      throw std::bad_function_call{};
    }
    return call_(function_, std::forward<Args>(args)...);
  }

  explicit operator bool() const noexcept { return static_cast<bool>(function_); }

private:
  template <class Function>
  static task<> run(std::shared_ptr<void> kept, Args... args) {
    Function& function = *static_cast<Function*>(kept.get());
    if constexpr (awaitable<std::invoke_result_t<Function&, Args...>>) {
      co_await function(std::forward<Args>(args)...);
    } else {
      function(std::forward<Args>(args)...);
    }
    co_return;
  }

  std::shared_ptr<void> function_;
  task<> (*call_)(std::shared_ptr<void>, Args...) = nullptr;
};

} // namespace weir

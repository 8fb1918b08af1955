#pragma once

#include "weir/actors/ref.hpp"
#include "weir/actors/when.hpp"

namespace weir::detail {

/// Asks them all now. It finishes once each has answered, failed or used up `patience`.
template <class Ref, class Message>
task<> ask_each(const std::vector<Ref>& actors, const Message& message, duration patience) {
  std::vector<try_future<>> answers;
  answers.reserve(actors.size());
  for (const Ref& each : actors) {
    if (each.endpoint().alive()) {
      answers.push_back(each.try_ask(message, patience));
    }
  }
  return [](std::vector<try_future<>> all) -> task<> {
    co_await when_all(std::move(all));
  }(std::move(answers));
}

} // namespace weir::detail

#pragma once

#include "weir/streams/reactive.hpp"

namespace weir::test {

/// A subscriber that keeps its signals. A second terminal signal would show in `ending`.
struct recorder final : subscriber<int> {
  explicit recorder(std::int64_t demand = 0) noexcept : first_request{demand} {}

  void on_subscribe(std::shared_ptr<subscription> given) override {
    hold = std::move(given);
    if (first_request > 0) {
      hold->request(first_request);
    }
  }

  void on_next(int element) override {
    elements.push_back(element);
    if (elements.size() == cancel_after) {
      hold->cancel();
    }
    if (elements.size() == throw_after) {
      throw std::runtime_error{"subscriber"};
    }
  }

  void on_error(const error& failure) override { ending += failure.what(); }
  void on_complete() override { ending += "complete"; }

  std::int64_t first_request;
  std::size_t cancel_after = 0;
  std::size_t throw_after = 0;
  std::shared_ptr<subscription> hold;
  std::vector<int> elements;
  std::string ending;
};

} // namespace weir::test

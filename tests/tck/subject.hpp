#pragma once

#include "weir/streams.hpp"
#include "weir/streams/reactive.hpp"

namespace weir::tck {

using number = std::int64_t;
using numbers = source<number>;
using steps = flow<number, number>;

/// Something for the TCK to verify. Which functions it has decides how: see `Bridge.java`.
struct subject {
  std::string name;

  /// Of `count` elements.
  std::function<std::shared_ptr<publisher<number>>(context&, number count)> make_publisher{};
  std::function<std::shared_ptr<publisher<number>>(context&)> make_failed{};
  std::function<std::shared_ptr<subscriber<number>>(context&)> make_subscriber{};
  std::function<std::shared_ptr<processor<number, number>>(context&)> make_processor{};
  bool multicasts = false;
  bool ordered = true;
};

numbers broken();

/// Verifies `make(count)`, a source of `count` elements, as a publisher.
subject as_source(std::string name, std::function<numbers(number count)> make);

/// Verifies an operator that gives one element for each as a publisher, after a range and after a
/// failure.
subject as_operator(std::string name, const steps& tested);

/// Verifies an operator that changes nothing as a processor, and so as a publisher and a
/// subscriber.
subject as_identity(std::string name, const steps& tested);

/// Marks a publisher whose order depends on demand or timing.
subject unordered(subject tested);

/// Verifies a sink as a subscriber.
template <class Sink>
subject as_sink(std::string name, Sink tested) {
  return {.name = std::move(name), .make_subscriber = [tested](context& parent) {
            return to_subscriber<number>(parent, tested).input;
          }};
}

std::vector<subject> cold_subjects();
std::vector<subject> hot_subjects();

/// Between two nodes on loopback.
std::vector<subject> remote_subjects(context& owner);

} // namespace weir::tck

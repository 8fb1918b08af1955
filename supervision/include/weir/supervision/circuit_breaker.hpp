#pragma once

#include "weir/actors/backoff.hpp"
#include "weir/actors/when.hpp"

#include <memory>

namespace weir {

struct breaker_options {
  /// Failures in a row that open the circuit.
  std::uint32_t failures = 5;

  /// How long it stays open. This grows with each trial call that fails.
  weir::backoff open_for{.first = std::chrono::seconds{1}};

  /// A call that takes longer is cancelled, and counts as a failure.
  duration call_timeout = std::chrono::seconds{10};
};

enum class circuit : std::uint8_t { closed, open, half_open };

/// Stops calling something that keeps failing. While the circuit is open, calls fail at once with
/// `errc::circuit_open`; then one trial call decides whether it closes. Copies share one circuit,
/// and any actor may use them.
class circuit_breaker {
public:
  explicit circuit_breaker(breaker_options options = {});

  /// A call that is cancelled counts as neither a success nor a failure.
  template <std::invocable Call>
  task<detail::eventual_result_t<Call&>> call(Call work) const {
    return guard(shared_, detail::call_as_task(std::move(work)));
  }

  /// It reads the clock, so call it inside an actor.
  [[nodiscard]] circuit state() const;

private:
  struct shared;

  /// One call's leave to go ahead.
  class permit {
  public:
    explicit permit(shared& circuit);
    permit(const permit&) = delete;
    permit& operator=(const permit&) = delete;
    ~permit();

    [[nodiscard]] duration time_limit() const noexcept;
    void settle(bool succeeded);

  private:
    shared& circuit_;
    std::uint64_t era_;
    bool trial_;
  };

  template <class T>
  static task<T> guard(std::shared_ptr<shared> circuit, task<T> work) {
    permit leave{*circuit};
    auto outcome = co_await attempt(timeout(leave.time_limit(), std::move(work)));
    leave.settle(outcome.has_value());
    co_return detail::value_or_raise(std::move(outcome));
  }

  std::shared_ptr<shared> shared_;
};

} // namespace weir

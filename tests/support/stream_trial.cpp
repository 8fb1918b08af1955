#include "support/stream_trial.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_pulls = 20'000;

/// A stage that has not been woken by then never will be.
constexpr duration patience = 1h;

struct running_trial {
  const trial& plan;
  trial_outcome outcome;
  int upstreams = 0;
};

running_trial* current = nullptr;
std::atomic<long> live_tokens = 0; // Only a count, so it pairs with nothing.

void expect(bool kept, const char* otherwise) {
  if (!kept && current != nullptr && current->outcome.broken.empty()) {
    current->outcome.broken = otherwise;
  }
}

class script final : public int_stage {
public:
  explicit script(run_scope& scope) : scope_{scope} { ++current->upstreams; }
  ~script() override { --current->upstreams; }

  progress pull(std::size_t demand, const int_emit& emit) override {
    expect(!std::exchange(ended_, true), "it pulled upstream after the end");
    const progress state = play(current->plan, demand, emit);
    ended_ = state == progress::done;
    return state;
  }

private:
  // The end comes in the same pull as the last element, even if `emit` has returned false.
  progress play(const trial& plan, std::size_t demand, const int_emit& emit) {
    for (bool more = true;; --demand) {
      if (next_ == plan.stall_at) {
        return progress::waiting;
      }
      if (now() < due_) {
        scope_.wake_at(due_);
        return progress::waiting;
      }
      if (next_ == plan.fail_at) {
        throw std::runtime_error{"upstream"};
      }
      if (next_ == plan.input.size()) {
        return progress::done;
      }
      if (!more || demand == 0) {
        return progress::ready;
      }
      due_ = next_due();
      more = emit(plan.input[next_++]);
    }
  }

  static time_point next_due() {
    return now() + (current->plan.upstream_waits && random() % 3 != 0 ? 1ms : 0ms);
  }

  run_scope& scope_;
  std::size_t next_ = 0;
  time_point due_ = next_due();
  bool ended_ = false;
};

std::size_t next_demand(demand_pattern pattern) {
  switch (pattern) {
  case demand_pattern::one:
    return 1;
  case demand_pattern::random:
    return 1 + random() % 5;
  case demand_pattern::with_zeros:
  case demand_pattern::slow:
    return random() % 3;
  default:
    return SIZE_MAX;
  }
}

progress pull_once(int_stage& stage, const trial& plan, trial_outcome& outcome) {
  std::size_t demand = next_demand(plan.demand);
  bool more = true;
  return stage.pull(demand, [&](int value) {
    expect(demand-- > 0, "it emitted more than was asked for");
    expect(more, "it emitted after emit had returned false or thrown");
    more = false;
    outcome.output.push_back(value);
    if (outcome.output.size() - 1 == plan.throw_at) {
      throw std::runtime_error{"emit"};
    }
    return more = plan.demand != demand_pattern::stopping || random() % 3 == 0;
  });
}

task<> consume(const stage_opener& open, const trial& plan, trial_outcome& outcome) {
  run_scope scope;
  try {
    const auto stage = open(scope);
    while (outcome.pulls != plan.cancel_at && outcome.broken.empty()) {
      expect(++outcome.pulls < max_pulls, "it stays ready and gets nowhere");
      const progress state = pull_once(*stage, plan, outcome);
      if (state == progress::done || outcome.pulls == plan.cancel_at) {
        break;
      }
      if (state == progress::ready) {
        co_await sleep(plan.demand == demand_pattern::slow ? 3ms : 0ms);
      } else if (const auto woken = co_await scope.woken().until(now() + patience).as_result();
                 !woken) {
        expect(plan.stall_at != trial::nowhere, "it waits, and nothing wakes it");
        break;
      }
    }
  } catch (const std::exception& thrown) {
    outcome.failure = thrown.what();
  }
  co_await scope.join_spawned();
}

} // namespace

int tripwire(int value) {
  if (current != nullptr && current->outcome.tripwires++ == current->plan.trip_at) {
    throw std::runtime_error{"tripwire"};
  }
  return value;
}

copyable_token::copyable_token(int value) noexcept : value_{value} {
  ++live_tokens;
}

copyable_token::copyable_token(copyable_token&& other) noexcept
    : value_{std::exchange(other.value_, std::nullopt)} {
  ++live_tokens;
}

copyable_token& copyable_token::operator=(copyable_token other) noexcept {
  value_ = other.value_;
  return *this;
}

copyable_token::~copyable_token() {
  --live_tokens;
}

copyable_token::operator int() const noexcept {
  expect(value_.has_value(), "it used an element that had been moved from");
  return value_.value_or(0);
}

std::unique_ptr<int_stage> open_script(run_scope& scope) {
  return std::make_unique<script>(scope);
}

trial_outcome run_trial(world& actors, const stage_opener& open, const trial& plan) {
  running_trial running{plan, {}};
  current = &running;
  const long tokens_before = live_tokens;
  const auto stuck = detail::guarded([&] { actors.run(consume(open, plan, running.outcome)); });
  expect(!stuck, "an actor that it spawned never stops");
  actors.settle();
  expect(running.upstreams == 0, "it did not cancel upstream");
  expect(live_tokens == tokens_before, "an element was not destroyed exactly once");
  current = nullptr;
  return running.outcome;
}

} // namespace weir::test

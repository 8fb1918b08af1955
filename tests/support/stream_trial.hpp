#pragma once

#include "weir/streams/pipeline.hpp"
#include "weir/testkit/world.hpp"

#include <functional>

// The parts of `check_rules`. Each element crosses one virtual call, so that the stage under test
// sees the exact demand and the exact answers of `emit`, and the rest is compiled once.
namespace weir::test {

/// What an operator promises.
struct stream_rules {
  std::vector<int> expected;
  std::vector<int> input = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  std::vector<int> when_empty = {}; ///< What it gives for no input.

  bool ordered = true;
  bool lossy = false;          ///< It may leave out some of `expected`.
  bool ends_early = false;     ///< It may end before it has seen upstream's failure.
  bool absorbs_errors = false; ///< Upstream's failure need not reach the consumer.
  bool drops_on_error = false; ///< A failure may overtake the elements before it.
  bool has_upstream = true;
};

/// Returns `value`. Call it in an operator's callback, and each call is made to throw in turn.
int tripwire(int value = 0);

/// A number whose objects are counted. Reading one that was moved from breaks a rule.
class copyable_token {
public:
  copyable_token(int value) noexcept;
  copyable_token(const copyable_token& other) noexcept : copyable_token{int{other}} {}
  copyable_token(copyable_token&& other) noexcept;
  copyable_token& operator=(copyable_token other) noexcept;
  ~copyable_token();

  operator int() const noexcept;

private:
  std::optional<int> value_;
};

class token : public copyable_token {
public:
  using copyable_token::copyable_token;
  token(token&&) noexcept = default;
  token& operator=(token&&) noexcept = default;
};

using int_emit = std::function<bool(int)>;

class int_stage {
public:
  virtual ~int_stage() = default;
  virtual progress pull(std::size_t demand, const int_emit& emit) = 0;
};

using stage_opener = std::function<std::unique_ptr<int_stage>(run_scope&)>;

/// The upstream of the trial that is running.
std::unique_ptr<int_stage> open_script(run_scope& scope);

template <class Element>
struct scripted_stage {
  using value_type = Element;

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    return script->pull(demand, [&](int value) -> bool { return emit(Element{value}); });
  }

  std::unique_ptr<int_stage> script;
};

template <class Element>
struct scripted_source {
  using value_type = Element;

  scripted_stage<Element> open(run_scope& scope) const { return {open_script(scope)}; }
};

template <class Stage>
class tested_stage final : public int_stage {
public:
  explicit tested_stage(Stage stage) : stage_{new Stage(std::move(stage))} {}

  progress pull(std::size_t demand, const int_emit& emit) override {
    stage_.reset(new Stage(std::move(*stage_))); // A stage may be moved between pulls.
    return stage_->pull(demand, [&](element_of<Stage>&& element) { return emit(element); });
  }

private:
  std::unique_ptr<Stage> stage_;
};

template <class Element, class Operation>
stage_opener opener_of(const Operation& tested) {
  return [recipe = tested(scripted_source<Element>{})](run_scope& scope) {
    return std::unique_ptr<int_stage>{new tested_stage{recipe.open(scope)}};
  };
}

/// The first rule that the stage breaks and in which trial, or nothing.
std::string broken_rule(const stage_opener& open, const stream_rules& rules);

enum class demand_pattern : std::uint8_t { one, random, unbounded, stopping, with_zeros, slow };

/// One run. Each `_at` counts from 0.
struct trial {
  static constexpr std::size_t nowhere = SIZE_MAX;

  std::vector<int> input;
  demand_pattern demand = demand_pattern::unbounded;
  bool upstream_waits = false;
  std::size_t fail_at = nowhere;   ///< Upstream fails instead of giving this element.
  std::size_t stall_at = nowhere;  ///< Upstream waits for ever instead.
  std::size_t cancel_at = nowhere; ///< The stage is destroyed instead of this pull.
  std::size_t throw_at = nowhere;  ///< `emit` throws at this element.
  std::size_t trip_at = nowhere;   ///< This call of `tripwire` throws.
};

struct trial_outcome {
  std::vector<int> output;
  std::string failure; ///< `upstream`, `emit` or `tripwire`, if it is one that the trial caused.
  std::string broken;  ///< A rule that holds for every operator.
  std::size_t pulls = 0;
  std::size_t tripwires = 0;
};

trial_outcome run_trial(world& actors, const stage_opener& open, const trial& plan);

} // namespace weir::test

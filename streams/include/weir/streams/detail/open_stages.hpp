#pragma once

#include "weir/streams/detail/ports.hpp"
#include "weir/streams/detail/wake_list.hpp"

#include <list>

namespace weir::detail {

/// Stages that run side by side and take turns. Each has a scope of its own, so one that waits
/// costs nothing until it is woken.
template <class Stage>
class open_stages {
public:
  explicit open_stages(run_scope& outer)
      : outer_{&outer}, woken_{std::make_shared<wake_list>(outer)} {}

  [[nodiscard]] std::size_t size() const noexcept { return active_.size() + asleep_.size(); }

  // Each of these returns true if there is more to do without waiting.

  /// Opens `recipe`, and pulls it once.
  template <class Source, class Emit>
  bool open(Source&& recipe, outlet<Emit>& out) {
    if (spare_.empty()) [[unlikely]] {
      const auto made = spare_.emplace(spare_.end(), *outer_, woken_);
      made->place = made;
    }
    slot& next = spare_.front();
    Stage stage = std::forward<Source>(recipe).open(next);
    const std::size_t demand = out.room();
    const progress state = stage.pull(demand, out);
    // One that ends at once never takes a slot.
    if (state != progress::done) {
      next.stage.emplace(std::move(stage));
      file(next, spare_, state, demand);
    }
    return state == progress::ready;
  }

  /// Gives a turn to each that may have something.
  template <class Emit>
  bool serve(outlet<Emit>& out) {
    rouse();
    const bool had_room = out.room() > 0;
    bool ready = false;
    for (std::size_t turns = active_.size(); turns > 0; --turns) {
      const std::size_t demand = out.room();
      if (had_room && demand == 0) {
        return true;
      }
      slot& first = active_.front();
      const progress state = first.stage->pull(demand, out);
      ready = ready || state != progress::waiting;
      file(first, active_, state, demand);
    }
    return ready;
  }

  void cancel_all() noexcept {
    for (slots* each : {&active_, &asleep_}) {
      while (!each->empty()) {
        file(each->front(), *each, progress::done, 0);
      }
    }
  }

private:
  /// Slots are reused and never freed, so one that is woken late is still there.
  struct slot final : run_scope {
    using run_scope::run_scope;

    std::optional<Stage> stage;
    typename std::list<slot>::iterator place;
    bool asleep = false;
  };
  using slots = std::list<slot>;

  // One that was pulled with no demand may not yet have asked for what it would wait for.
  void file(slot& pulled, slots& from, progress state, std::size_t demand) noexcept {
    pulled.asleep = state == progress::waiting && demand > 0;
    if (state == progress::done) {
      pulled.stage.reset();
      spare_.splice(spare_.begin(), from, pulled.place);
    } else {
      slots& to = pulled.asleep ? asleep_ : active_;
      to.splice(to.end(), from, pulled.place);
    }
  }

  void rouse() noexcept {
    for (run_scope* woken : woken_->take()) {
      if (auto& each = static_cast<slot&>(*woken); each.asleep) {
        file(each, asleep_, progress::ready, 0);
      }
    }
    // An observer learns what a run waits for from a stage that says so in a pull.
    if (outer_->meter() && !asleep_.empty()) [[unlikely]] {
      file(asleep_.front(), asleep_, progress::ready, 0);
    }
  }

  run_scope* outer_;
  std::shared_ptr<wake_list> woken_;
  slots active_;
  slots asleep_;
  slots spare_;
};

} // namespace weir::detail

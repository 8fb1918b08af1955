#pragma once

#include "weir/streams/detail/lanes.hpp"
#include "weir/streams/detail/ports.hpp"

#include <functional>
#include <list>

namespace weir::detail {

enum class call_order : std::uint8_t { arrival, completion };

/// The calls under way. It never moves, since they point to it, to the function and to their
/// elements. The lists pass their nodes round, so a steady flow allocates only coroutine frames.
template <call_order Order, class In, class Change, class Lanes>
class call_set {
public:
  using outcome = eventual_result_t<Change&, In>;

  call_set(Change change, Lanes lanes, run_scope& scope)
      : change_{std::move(change)}, lanes_{std::move(lanes)}, scope_{scope} {}

  [[nodiscard]] std::size_t size() const noexcept { return line_.size() + aside_.size(); }
  [[nodiscard]] bool has_result() const noexcept { return !line_.empty() && line_.front().ended; }

  template <class Emit>
  void add(In&& element, outlet<Emit>& out) {
    if (spare_.empty()) {
      const auto made = spare_.emplace(spare_.end(), *this);
      made->place = made;
    }
    call& added = spare_.front();
    added.element.emplace(std::move(element));
    added.ended = lanes_.enter(added) && start(added);
    if (added.ended && line_.empty() && out.room() > 0) {
      deliver(added, out);
    } else {
      auto& joined = Order == call_order::arrival || added.ended ? line_ : aside_;
      joined.splice(joined.end(), spare_, added.place);
    }
  }

  template <class Emit>
  void emit_results(outlet<Emit>& out) {
    while (out.room() > 0 && has_result()) {
      spare_.splice(spare_.begin(), line_, line_.begin());
      deliver(spare_.front(), out);
    }
  }

private:
  struct call final : task_observer {
    using input = In;

    explicit call(call_set& set) noexcept : owner{set} {}

    void finished(task_frame& /*frame*/) noexcept override {
      owner.mark_ended(*this);
      owner.scope_.waker().wake();
    }

    call_set& owner;
    typename std::list<call>::iterator place;
    std::optional<In> element; // The coroutine may have taken it by reference.
    task<outcome> work;
    bool ended = false;
    const void* lane = nullptr;
    call* successor = nullptr;
  };

  bool start(call& next) {
    if constexpr (std::same_as<std::invoke_result_t<Change&, In>, task<outcome>>) {
      next.work = std::invoke(change_, std::move(*next.element));
    } else {
      next.work = as_call(change_, *next.element);
    }
    return next.work.start(next);
  }

  static task<outcome> as_call(Change& change, In& element) {
    if constexpr (awaitable<std::invoke_result_t<Change&, In>>) {
      co_return co_await std::invoke(change, std::move(element));
    } else {
      co_return std::invoke(change, std::move(element));
    }
  }

  void mark_ended(call& over) noexcept {
    over.ended = true;
    if constexpr (Order == call_order::completion) {
      line_.splice(line_.end(), aside_, over.place);
    }
  }

  template <class Emit>
  void deliver(call& over, outlet<Emit>& out) {
    if constexpr (std::is_void_v<outcome>) {
      task<outcome>{std::move(over.work)}.take();
      out(std::monostate{});
    } else {
      out(task<outcome>{std::move(over.work)}.take());
    }
    over.element.reset();
    if (call* next = lanes_.leave(over); next != nullptr && start(*next)) {
      mark_ended(*next);
    }
  }

  Change change_;
  [[no_unique_address]] typename Lanes::template of<call> lanes_;
  run_scope& scope_;
  std::list<call> line_;  // In the order of their results.
  std::list<call> aside_; // Those whose place in that order is not yet known.
  std::list<call> spare_;
};

} // namespace weir::detail

#pragma once

#include "weir/streams/detail/ports.hpp"
#include "weir/streams/run.hpp"
#include "weir/streams/source.hpp"

namespace weir {

/// One run of a source, pulled by hand: `while (auto line = co_await reader.next())`. It starts at
/// the first `next`, and asks for one element at each. Destroying it cancels the stream. Use and
/// destroy it in one actor.
template <class T>
class stream_reader {
public:
  explicit stream_reader(source<T> recipe) : run_{std::make_shared<run>(std::move(recipe))} {}

  stream_reader(stream_reader&&) noexcept = default;
  stream_reader& operator=(stream_reader&&) noexcept = default;

  /// The next element, or nothing once the stream has completed. Once it has failed, this throws
  /// the failure. Cancelling the wait loses no element. A second wait at the same time fails with
  /// `errc::invalid_argument`.
  task<std::optional<T>> next() { return read(run_); }

private:
  struct run {
    explicit run(source<T> given) : recipe{std::move(given)} {}

    progress pull(std::optional<T>& into) {
      const auto keep = [&](T&& element) { return into.emplace(std::move(element)), true; };
      detail::outlet out{1, keep};
      if (recipe) {
        in.attempt(out, [this] { in.reopen(std::exchange(recipe, {})->open(scope)); });
      }
      return in.pull(1, out, keep);
    }

    std::optional<source<T>> recipe;
    run_scope scope;
    detail::inlet<any_stage<T>> in;
    detail::pace speed;
    bool busy = false;
  };

  struct leave {
    void operator()(run* left) const noexcept { left->busy = false; }
  };

  static task<std::optional<T>> read(std::shared_ptr<run> state) {
    if (std::exchange(state->busy, true)) {
      throw error{errc::invalid_argument, "a stream_reader serves one next() at a time"};
    }
    const std::unique_ptr<run, leave> turn{state.get()};
    std::optional<T> element;
    for (progress last = progress::ready; last != progress::done;) {
      if (last == progress::waiting) {
        co_await state->scope.woken();
      } else if (state->speed.should_yield()) {
        co_await yield();
      }
      last = state->pull(element);
      if (element) {
        co_return element;
      }
    }
    co_await state->scope.join_spawned();
    static_cast<void>(state->in.finish());
    co_return std::nullopt;
  }

  std::shared_ptr<run> run_;
};

template <source_like Source>
stream_reader(Source) -> stream_reader<element_of<Source>>;

} // namespace weir

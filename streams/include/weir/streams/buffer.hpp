#pragma once

#include "weir/streams/detail/fifo.hpp"
#include "weir/streams/detail/holding.hpp"
#include "weir/streams/detail/stepping.hpp"

// These keep pulling upstream while downstream has no demand, as when it awaits or is beyond a
// `hop`. While it has demand, elements pass straight through. A failure follows what is held.
namespace weir {

/// What a `buffer` does when it is full and another element is ready.
enum class buffer_overflow : std::uint8_t {
  wait,        ///< Stop pulling upstream.
  drop_oldest, ///< Drop the oldest held, to make room.
  drop_newest, ///< Drop the newest held, to make room.
  reject,      ///< Drop the one that arrives.
  fail,        ///< Fail with `errc::limit_exceeded`.
};

/// A buffer is full once it has reached either bound, so it takes one element of any size.
struct buffer_options {
  std::size_t elements = 1024;
  std::size_t bytes = std::size_t{16} * 1024 * 1024;
  buffer_overflow when_full = buffer_overflow::wait;
};

namespace detail {

void check(const buffer_options& options);
[[noreturn]] void throw_overflow(const buffer_options& options);

/// A bounded queue, in which each element stays for `Stay`: a `duration`, or `untimed`.
template <class T, class Options, class Stay>
class queue_store {
public:
  using value_type = T;
  static constexpr bool timed = std::same_as<Stay, duration>;

  queue_store(Options options, Stay stay) noexcept : options_{options}, stay_{stay} {}

  [[nodiscard]] std::size_t room() const noexcept {
    if (options_.when_full != buffer_overflow::wait) {
      return SIZE_MAX;
    }
    return full() ? 0 : options_.elements - held_.size();
  }

  void put(T&& element, [[maybe_unused]] time_point moment) {
    while (full()) {
      if (options_.when_full == buffer_overflow::reject) {
        return;
      }
      if (options_.when_full == buffer_overflow::fail) {
        throw_overflow(options_);
      }
      options_.when_full == buffer_overflow::drop_oldest ? held_.pop() : held_.pop_newest();
    }
    if constexpr (timed) {
      moment = later(moment, stay_);
    }
    held_.push({std::move(element), moment});
  }

  [[nodiscard]] bool empty() const noexcept { return held_.empty(); }
  [[nodiscard]] time_point due(bool /*upstream_ended*/) const noexcept { return held_[0].due; }
  T take() { return held_.pop().element; }
  void show(run_meter& meter) const noexcept { meter.holds(held_.size(), options_.elements); }

private:
  struct entry {
    [[nodiscard]] std::size_t byte_size() const { return bytes_of(element); }

    T element;
    time_point due;
  };

  [[nodiscard]] bool full() const noexcept {
    return held_.size() >= options_.elements || held_.bytes() >= options_.bytes;
  }

  Options options_;
  Stay stay_;
  fifo<entry> held_;
};

template <class T, class Add>
class conflating_store {
public:
  using value_type = T;
  static constexpr bool timed = false;

  explicit conflating_store(Add add) : add_{std::move(add)} {}

  [[nodiscard]] std::size_t room() const noexcept { return SIZE_MAX; }
  [[nodiscard]] bool empty() const noexcept { return !held_; }
  [[nodiscard]] time_point due(bool /*upstream_ended*/) const noexcept { return at_once; }
  T take() { return take_from(held_); }

  void put(T&& element, time_point /*moment*/) {
    if (held_) {
      T total = take(); // If `add` throws, what it leaves of this must not be emitted.
      add_to(total, add_, std::move(element));
      held_.emplace(std::move(total));
    } else {
      held_.emplace(std::move(element));
    }
  }

private:
  Add add_;
  std::optional<T> held_;
};

} // namespace detail

/// Holds elements that downstream is not ready for.
inline auto buffer(buffer_options options = {}) {
  detail::check(options);
  return detail::held_in<detail::queue_store>({}, options, detail::untimed{});
}

/// Emits each element `length` after it came, holding as many meanwhile as `options` allows.
inline auto delay(duration length, buffer_options options = {}) {
  detail::check(options);
  return detail::held_in<detail::queue_store>({}, options, length);
}

/// Combines the elements that downstream is not ready for into one; `add` is as in `fold`.
template <std::copy_constructible Add>
auto conflate(Add add) {
  return detail::held_in<detail::conflating_store>({}, std::move(add));
}

/// Keeps only the newest of the elements that downstream is not ready for.
inline auto conflate() {
  return conflate([](const auto& /*older*/, auto newer) { return newer; });
}

} // namespace weir

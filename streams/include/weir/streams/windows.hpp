#pragma once

#include "weir/streams/detail/holding.hpp"
#include "weir/streams/transform.hpp"

#include <map>

// Each of these gathers neighbouring elements, and never emits an empty chunk or window.
namespace weir {

/// A chunk is emitted as soon as it reaches either of these.
struct chunk_options {
  std::size_t elements = 1024;
  std::size_t bytes = std::size_t{16} * 1024 * 1024;
};

namespace detail {

template <class T, class Options, class Length>
class chunk_store {
public:
  using value_type = std::vector<T>;
  static constexpr bool timed = std::same_as<Length, duration>;

  chunk_store(Options options, Length length) noexcept : options_{options}, length_{length} {}

  [[nodiscard]] std::size_t room() const noexcept {
    return bytes_ >= options_.bytes ? 0 : options_.elements - held_.size();
  }

  void put(T&& element, [[maybe_unused]] time_point moment) {
    if (held_.empty()) {
      held_.reserve(last_size_);
      if constexpr (timed) {
        due_ = later(moment, length_);
      }
    }
    bytes_ += bytes_of(element);
    held_.push_back(std::move(element));
  }

  [[nodiscard]] bool empty() const noexcept { return held_.empty(); }

  [[nodiscard]] time_point due(bool upstream_ended) const noexcept {
    return upstream_ended || room() == 0 ? at_once : due_;
  }

  value_type take() noexcept {
    last_size_ = held_.size();
    bytes_ = 0;
    return std::exchange(held_, {});
  }

private:
  Options options_;
  Length length_;
  std::vector<T> held_;
  std::size_t bytes_ = 0;
  std::size_t last_size_ = 0;
  time_point due_ = never;
};

template <class T>
struct sliding_step {
  void operator()(T&& element, auto& out) {
    if (skip > 0) {
      --skip;
      return;
    }
    window.push_back(std::move(element));
    if (window.size() == size) {
      out(window);
      const std::size_t leaving = std::min(step, size);
      window.erase(window.begin(), window.begin() + static_cast<std::ptrdiff_t>(leaving));
      skip = step - leaving;
    }
  }

  std::size_t size;
  std::size_t step;
  std::size_t skip = 0;
  std::vector<T> window{};
};

template <class KeyOf, class Key, class Total, class Add>
struct window_step {
  void operator()(auto&& element, auto& out) {
    Total& total =
        open.try_emplace(std::invoke(key_of, std::as_const(element)), initial).first->second;
    add_to(total, add, std::forward<decltype(element)>(element));
    close_all_but(most_open, out);
  }

  void on_complete(auto& out) { close_all_but(0, out); }
  void on_error(auto& out) { close_all_but(0, out); }

  void close_all_but(std::size_t kept, auto& out) {
    while (open.size() > kept) {
      auto oldest = open.extract(open.begin());
      out({std::move(oldest.key()), std::move(oldest.mapped())});
    }
  }

  KeyOf key_of;
  Total initial;
  Add add;
  std::size_t most_open;
  std::map<Key, Total> open{};
};

} // namespace detail

/// Chunks of exactly `size`. What is left at the end, or before a failure, is a shorter one. With
/// no demand it fills one chunk, and waits.
inline auto chunk(std::size_t size) {
  detail::expect_at_least_one(size, "the size of a chunk");
  return detail::held_in<detail::chunk_store>(
      {}, chunk_options{.elements = size, .bytes = SIZE_MAX}, detail::untimed{});
}

/// Chunks that are emitted when full, or `length` after their first element. One that is due while
/// there is no demand is held, and goes on filling.
inline auto chunk_within(duration length, chunk_options options = {}) {
  detail::expect_at_least_one(std::min(options.elements, options.bytes), "the size of a chunk");
  return detail::held_in<detail::chunk_store>({}, options, length);
}

/// Copies of `size` elements, each starting `step` after the last. Only whole windows are emitted.
inline auto sliding(std::size_t size, std::size_t step = 1) {
  detail::expect_at_least_one(std::min(size, step), "the size and the step of a window");
  return stage_operation([size, step]<class Upstream>(Upstream upstream, run_scope&) {
    using in = element_of<Upstream>;
    static_assert(std::copyable<in>, "weir: sliding needs elements that can be copied.");
    return detail::transformed<std::vector<in>>(std::move(upstream),
                                                detail::sliding_step<in>{size, step});
  });
}

/// Windows of the elements' own time: folds those with the same `key_of(element)`, such as its
/// minute, and emits pairs of key and total. `initial` and `add` are as in `fold`. The latest
/// `open` windows are kept, and older ones emitted; the rest follow at the end, or before a
/// failure. An element that comes after its window was emitted is not lost, but gives that key a
/// further pair.
template <std::copy_constructible KeyOf, std::copy_constructible Total, std::copy_constructible Add>
auto window_by(KeyOf key_of, Total initial, Add add, std::size_t open = 2) {
  detail::expect_at_least_one(open, "the number of open windows");
  return stage_operation([=]<class Upstream>(Upstream upstream, run_scope&) {
    detail::expect_callable<KeyOf, const element_of<Upstream>&>();
    using key = std::remove_cvref_t<std::invoke_result_t<KeyOf&, const element_of<Upstream>&>>;
    return detail::transformed<std::pair<key, Total>>(
        std::move(upstream),
        detail::window_step<KeyOf, key, Total, Add>{key_of, initial, add, open});
  });
}

} // namespace weir

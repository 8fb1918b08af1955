#pragma once

#include "weir/streams/stage.hpp"

#include <algorithm>

namespace weir::detail {

/// A queue that knows the bytes it holds. Unlike a `batch`, it may be topped up for ever.
template <class T>
class fifo {
public:
  fifo() = default;
  fifo(fifo&&) noexcept = default;
  fifo& operator=(fifo&&) noexcept = default;

  [[nodiscard]] bool empty() const noexcept { return first_ == end_; }
  [[nodiscard]] std::size_t size() const noexcept { return end_ - first_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] const T& operator[](std::size_t index) const { return *ring_[at(first_ + index)]; }

  void push(T&& element) {
    if (size() == ring_.size()) [[unlikely]] {
      grow();
    }
    bytes_ += bytes_of(ring_[at(end_)].emplace(std::move(element)));
    ++end_;
  }

  T pop() { return take(ring_[at(first_++)]); }
  T pop_newest() { return take(ring_[at(--end_)]); }

private:
  T take(std::optional<T>& slot) {
    // An element that shares its memory may have changed size since it was pushed.
    bytes_ = empty() ? 0 : bytes_ - std::min(bytes_, bytes_of(*slot));
    T element = std::move(*slot);
    slot.reset();
    return element;
  }

  [[nodiscard]] std::size_t at(std::size_t position) const noexcept { return position & mask_; }

  void grow() {
    std::vector<std::optional<T>> larger(std::max<std::size_t>(2 * ring_.size(), 4));
    for (std::size_t each = first_; each != end_; ++each) {
      larger[each & (larger.size() - 1)].emplace(std::move(*ring_[at(each)]));
    }
    ring_ = std::move(larger);
    mask_ = ring_.size() - 1;
  }

  std::vector<std::optional<T>> ring_; // Its size is a power of two.
  std::size_t mask_ = 0;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  std::size_t bytes_ = 0;
};

} // namespace weir::detail

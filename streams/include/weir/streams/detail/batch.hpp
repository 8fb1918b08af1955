#pragma once

#include "weir/streams/stage.hpp"

#include <algorithm>

namespace weir::detail {

/// Large enough to make the cost of a hand-over vanish, and small enough to stay in the cache.
inline constexpr std::size_t max_batch_bytes = std::size_t{256} * 1024;

/// Elements on their way across an erased type or between actors.
template <class T>
class batch {
public:
  [[nodiscard]] bool empty() const noexcept { return next_ == elements_.size(); }
  [[nodiscard]] std::size_t size() const noexcept { return elements_.size() - next_; }

  /// Of all that was put in since it was last empty.
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

  void push(T&& element) {
    bytes_ += bytes_of(element);
    elements_.push_back(std::move(element));
  }

  /// One pull's worth. It stops early at the end of a time slice, so slow elements do not wait.
  template <class Stage>
  progress fill(Stage& upstream, std::size_t demand) {
    if constexpr (is_plain) {
      const std::size_t before = elements_.size();
      demand = std::min(demand, std::max<std::size_t>(max_batch_bytes / sizeof(T), 1));
      elements_.resize(before + demand);
      filling cursor{*this, elements_.data() + before};
      return upstream.pull(demand, [&cursor](T&& element) {
        *cursor.end++ = element;
        return !slice_over();
      });
    } else {
      return upstream.pull(demand, [this](T&& element) {
        push(std::move(element));
        return bytes_ < max_batch_bytes && !slice_over();
      });
    }
  }

  /// Emits as a stage would. An element that `emit` does not move from lives until the last has
  /// gone.
  template <class Emit>
  void drain(std::size_t demand, Emit&& emit) {
    auto each = elements_.begin() + static_cast<std::ptrdiff_t>(next_);
    const auto end = each + static_cast<std::ptrdiff_t>(std::min(demand, size()));
    for (bool more = true; more && each != end; ++each) {
      more = emit(static_cast<T&&>(*each)) && !slice_over();
    }
    next_ = static_cast<std::size_t>(each - elements_.begin());
    if (empty()) {
      clear();
    }
  }

  T pop() {
    T first = static_cast<T&&>(elements_[next_++]);
    if (empty()) {
      clear();
    }
    return first;
  }

  /// Moves all of `other` behind these, and leaves it empty with memory to reuse.
  void append(batch& other) {
    if (empty()) {
      std::swap(*this, other);
    } else {
      for (std::size_t each = other.next_; each < other.elements_.size(); ++each) {
        elements_.push_back(static_cast<T&&>(other.elements_[each]));
      }
      bytes_ += other.bytes_;
    }
    other.clear();
  }

  void clear() noexcept {
    elements_.clear();
    next_ = bytes_ = 0;
  }

  batch() = default;
  batch(batch&&) noexcept = default;
  batch& operator=(batch&&) noexcept = default;

private:
  // These can be written through a bare pointer, which is several times as fast as push_back.
  static constexpr bool is_plain =
      std::is_trivial_v<T> && std::is_copy_assignable_v<T> && !std::is_same_v<T, bool>;

  struct filling {
    ~filling() {
      owner.elements_.resize(static_cast<std::size_t>(end - owner.elements_.data()));
      owner.bytes_ = owner.elements_.size() * sizeof(T);
    }

    batch& owner;
    T* end;
  };

  std::vector<T> elements_;
  std::size_t next_ = 0;
  std::size_t bytes_ = 0;
};

} // namespace weir::detail

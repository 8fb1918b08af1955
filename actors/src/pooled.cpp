#include "weir/actors/detail/pooled.hpp"

#include <atomic>
#include <utility>

namespace weir::detail {
namespace {

using block = block_cache::block;

constexpr std::size_t blocks_per_stack = 128;

void free_stack(block* top) noexcept {
  while (top != nullptr) {
    ::operator delete(std::exchange(top, top->next));
  }
}

/// Carries full stacks from threads that mostly free to threads that mostly allocate. A slot is
/// only ever swapped whole, so there is no lock and no ABA problem.
class alignas(64) depot {
public:
  bool leave(block* stack) noexcept {
    for (auto& slot : slots_) {
      block* empty = nullptr;
      // Pairs with the acquire in take.
      if (slot.load(std::memory_order_relaxed) == nullptr
          && slot.compare_exchange_strong(empty, stack, std::memory_order_release)) {
        return true;
      }
    }
    return false;
  }

  block* take() noexcept {
    for (auto& slot : slots_) {
      if (slot.load(std::memory_order_relaxed) != nullptr) {
        if (block* stack = slot.exchange(nullptr, std::memory_order_acquire)) {
          return stack;
        }
      }
    }
    return nullptr;
  }

private:
  // Twice the default mailbox capacity in all, so that a steady flow never reaches malloc.
  std::array<std::atomic<block*>, 16> slots_{};
};

constinit std::array<depot, block_cache::size_classes> depots;

} // namespace

void* block_cache::refill(std::size_t size_class) {
  block* stack = open_until_thread_exit() ? depots[size_class].take() : nullptr;
  if (stack == nullptr) {
    return ::operator new((size_class + 1) * granule_bytes);
  }
  shelves_[size_class] = {.top = stack->next, .room = 1};
  return stack;
}

bool block_cache::make_room(std::size_t size_class) noexcept {
  if (!open_until_thread_exit()) {
    return false;
  }
  shelf& full = shelves_[size_class];
  if (full.top != nullptr && !depots[size_class].leave(full.top)) {
    free_stack(full.top);
  }
  full = {.top = nullptr, .room = blocks_per_stack};
  return true;
}

bool block_cache::open_until_thread_exit() noexcept {
  struct closer {
    ~closer() {
      blocks.closed_ = true;
      for (shelf& each : blocks.shelves_) {
        free_stack(std::exchange(each, {}).top);
      }
    }
  };
  if (!closed_) {
    static thread_local const closer at_exit;
  }
  return !closed_;
}

} // namespace weir::detail

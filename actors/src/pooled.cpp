#include "weir/actors/detail/pooled.hpp"

#include "slab_heap.hpp"

#include <atomic>
#include <utility>

namespace weir::detail {
namespace {

using block = block_cache::block;

constexpr std::size_t blocks_per_stack = 128;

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
  // Twice the default mailbox capacity in all, so that a steady flow never takes a lock.
  std::array<std::atomic<block*>, 16> slots_{};
};

constinit std::array<depot, block_cache::size_classes> depots;
constinit std::array<slab_heap, block_cache::size_classes> heaps;

} // namespace

void* block_cache::refill(std::size_t size_class) {
  const std::size_t bytes = (size_class + 1) * granule_bytes;
  if (!open_until_thread_exit()) {
    return heaps[size_class].take(bytes, 1);
  }
  block* stack = depots[size_class].take();
  if (stack == nullptr) {
    stack = heaps[size_class].take(bytes, blocks_per_stack);
  }
  shelves_[size_class] = {.top = stack->next, .room = 1};
  return stack;
}

void block_cache::overflow(void* memory, std::size_t size_class) noexcept {
  auto* freed = new (memory) block{nullptr};
  if (!open_until_thread_exit()) {
    heaps[size_class].give_back(freed);
    return;
  }
  block* full =
      std::exchange(shelves_[size_class], {.top = freed, .room = blocks_per_stack - 1}).top;
  if (full != nullptr && !depots[size_class].leave(full)) {
    heaps[size_class].give_back(full);
  }
}

bool block_cache::open_until_thread_exit() noexcept {
  struct closer {
    ~closer() {
      blocks.closed_ = true;
      for (std::size_t each = 0; each < size_classes; ++each) {
        heaps[each].give_back(std::exchange(blocks.shelves_[each], {}).top);
      }
    }
  };
  if (!closed_) {
    static thread_local const closer at_exit;
  }
  return !closed_;
}

} // namespace weir::detail

#include "slab_heap.hpp"

#include <cstdint>
#include <utility>

namespace weir::detail {
namespace {

/// Also a slab's alignment, so that a block's address gives its slab.
constexpr std::size_t slab_bytes = std::size_t{256} * 1024;

} // namespace

struct alignas(64) slab_heap::slab {
  static slab& of(block* member) noexcept {
    auto* bytes = reinterpret_cast<std::byte*>(member);
    return *reinterpret_cast<slab*>(bytes - reinterpret_cast<std::uintptr_t>(bytes) % slab_bytes);
  }

  // With no freed block, the used ones are exactly the first, and pages past them are untouched.
  void* take() noexcept {
    const std::size_t index = used++;
    return freed != nullptr ? static_cast<void*>(std::exchange(freed, freed->next))
                            : reinterpret_cast<std::byte*>(this + 1) + index * block_bytes;
  }

  std::size_t block_bytes;
  std::size_t capacity = (slab_bytes - sizeof(slab)) / block_bytes;
  std::size_t used = 0;
  block* freed = nullptr;
  slab* previous = nullptr;
  slab* next = nullptr;
};

slab_heap::block* slab_heap::take(std::size_t block_bytes, std::size_t count) {
  block stack{nullptr};
  block* last = &stack;
  const std::scoped_lock lock{mutex_};
  while (count > 0) {
    if (with_room_ == nullptr) {
      list(*new (::operator new(slab_bytes, std::align_val_t{slab_bytes})) slab{block_bytes});
    }
    slab& from = *with_room_;
    for (; count > 0 && from.used < from.capacity; --count) {
      last = last->next = new (from.take()) block{nullptr};
    }
    if (from.used == from.capacity) {
      unlist(from);
    }
  }
  return stack.next;
}

void slab_heap::give_back(block* stack) noexcept {
  const std::scoped_lock lock{mutex_};
  while (stack != nullptr) {
    block* each = std::exchange(stack, stack->next);
    slab& owner = slab::of(each);
    each->next = std::exchange(owner.freed, each);
    if (owner.used-- == owner.capacity) {
      list(owner);
    }
    // The last slab with room stays, so that a size in light use does not come and go.
    if (owner.used == 0 && (owner.previous != nullptr || owner.next != nullptr)) {
      unlist(owner);
      ::operator delete(&owner, std::align_val_t{slab_bytes});
    }
  }
}

void slab_heap::list(slab& added) noexcept {
  added.previous = nullptr;
  added.next = std::exchange(with_room_, &added);
  if (added.next != nullptr) {
    added.next->previous = &added;
  }
}

void slab_heap::unlist(slab& removed) noexcept {
  (removed.previous != nullptr ? removed.previous->next : with_room_) = removed.next;
  if (removed.next != nullptr) {
    removed.next->previous = removed.previous;
  }
}

} // namespace weir::detail

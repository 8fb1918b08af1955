#pragma once

#include <array>
#include <cstddef>
#include <new>

namespace weir::detail {

/// Keeps the blocks that messages and coroutine frames free, for this thread's next ones.
class block_cache {
public:
  static constexpr std::size_t granule_bytes = 32;
  static constexpr std::size_t size_classes = 32;

  struct block {
    block* next;
  };

  void* allocate(std::size_t bytes) {
    if (!cached(bytes)) {
      return ::operator new(bytes);
    }
    shelf& from = shelves_[class_of(bytes)];
    if (from.top == nullptr) [[unlikely]] {
      return refill(class_of(bytes));
    }
    block* taken = from.top;
    from.top = taken->next;
    ++from.room;
    return taken;
  }

  void release(void* memory, std::size_t bytes) noexcept {
    if (!cached(bytes)) {
      ::operator delete(memory);
      return;
    }
    shelf& onto = shelves_[class_of(bytes)];
    if (onto.room == 0) [[unlikely]] {
      overflow(memory, class_of(bytes));
      return;
    }
    onto.top = new (memory) block{onto.top};
    --onto.room;
  }

private:
  struct shelf {
    block* top = nullptr;
    std::size_t room = 0;
  };

  static constexpr std::size_t class_of(std::size_t bytes) { return (bytes - 1) / granule_bytes; }

  // Reuse would hide a use after free from AddressSanitizer.
  static constexpr bool cached([[maybe_unused]] std::size_t bytes) {
#if defined(__SANITIZE_ADDRESS__)
    return false;
#elif defined(__has_feature)
    return !__has_feature(address_sanitizer) && class_of(bytes) < size_classes;
#else
    return class_of(bytes) < size_classes;
#endif
  }

  void* refill(std::size_t size_class);
  void overflow(void* memory, std::size_t size_class) noexcept;
  bool open_until_thread_exit() noexcept;

  // Trivially destructible, so that reaching it costs no guard.
  std::array<shelf, size_classes> shelves_{};
  bool closed_ = false;
};

inline thread_local constinit block_cache blocks;

/// A base for small objects that are made and freed at the rate of messages.
struct pooled {
  // NOLINTNEXTLINE(misc-new-delete-overloads): the sized delete below is its pair.
  static void* operator new(std::size_t bytes) { return blocks.allocate(bytes); }
  static void operator delete(void* memory, std::size_t bytes) { blocks.release(memory, bytes); }

  static void* operator new(std::size_t bytes, std::align_val_t alignment) {
    return ::operator new(bytes, alignment);
  }
  static void operator delete(void* memory, std::align_val_t alignment) {
    ::operator delete(memory, alignment);
  }
};

} // namespace weir::detail

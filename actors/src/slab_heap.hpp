#pragma once

#include "weir/actors/detail/pooled.hpp"

#include <mutex>

namespace weir::detail {

/// Blocks of one size, cut from large slabs and handed out a stack at a time. Only a growing or a
/// shrinking backlog comes here; malloc would cost it more for each message than delivery does.
class slab_heap {
public:
  using block = block_cache::block;

  /// A stack of exactly `count` blocks.
  block* take(std::size_t block_bytes, std::size_t count);

  /// Takes back a stack of any length, and frees each slab that this empties.
  void give_back(block* stack) noexcept;

private:
  struct slab;

  void list(slab& added) noexcept;
  void unlist(slab& removed) noexcept;

  std::mutex mutex_;
  slab* with_room_ = nullptr;
};

} // namespace weir::detail

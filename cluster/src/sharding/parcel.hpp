#pragma once

#include "items.hpp"

#include "weir/actors/ref.hpp"

#include <deque>

namespace weir::detail {

/// Small enough to stay in a core's cache, and to bound what a lost connection takes with it.
inline constexpr std::size_t parcel_bytes = std::size_t{64} * 1024;

/// Messages for one shard, serialised as they were sent.
struct parcel {
  struct question {
    promise_share reply;
    const signature_codec* codec;
    any_ref asker{}; ///< Empty if it is not an actor.
  };

  /// Items in a row from one sender.
  struct run {
    const context* sender; ///< Only to compare.
    std::size_t bytes = 0;
    std::size_t asks = 0;
  };

  /// The question of an ask must be added to `questions` too.
  void add(const entity_item& item, const context* sender) {
    if (runs.empty() || runs.back().sender != sender) {
      runs.push_back({sender});
    }
    const std::size_t before = items.size();
    item.write(items);
    runs.back().bytes += items.size() - before;
    runs.back().asks += item.kind == v1::EntityItem::ASK ? 1 : 0;
  }

  void absorb(parcel& later);

  std::string items{};
  std::vector<question> questions{};
  std::vector<run> runs{};

  /// Broken or set once this and all before it have been dealt with.
  std::vector<promise<void>> flushes{};

  std::size_t counted_bytes = 0;
};

/// Takes out of `waiting`, in order and up to about `most_bytes`, all that `senders` have sent.
/// They must be sorted.
parcel take_from(std::span<const context* const> senders, std::deque<parcel>& waiting,
                 std::size_t most_bytes);

} // namespace weir::detail

#pragma once

#include "weir/messaging/offset_ledger.hpp"

#include <vector>

namespace weir::messaging::detail {

/// What a member has read of its partitions, and how far each may be committed. A tag holds an
/// offset and a number for this stay of the partition, so that a late answer from before a
/// rebalance moves nothing.
class assignment {
public:
  struct position {
    std::int32_t partition;
    std::int64_t offset;
  };

  std::uint64_t read(std::int32_t partition, std::uint64_t offset) {
    auto found = stays_.find(partition);
    // Going back, as after a truncation of the log, begins a new stay.
    if (found == stays_.end() || offset < found->second.next) {
      forget(partition);
      while (partitions_.contains(++last_number_)) {
      }
      partitions_[last_number_] = partition;
      found = stays_.emplace(partition, stay{last_number_, offset_ledger{offset}, offset, offset})
                  .first;
    }
    stay& current = found->second;
    if (offset > current.next) { // Compaction and transactions leave gaps.
      current.ledger.ack(current.next, offset);
    }
    current.next = offset + 1;
    return std::uint64_t{current.number} << offset_bits | offset;
  }

  void ack(std::uint64_t tag) {
    const auto found = partitions_.find(static_cast<std::uint16_t>(tag >> offset_bits));
    if (found != partitions_.end()) {
      stays_.at(found->second).ledger.ack(tag & ((std::uint64_t{1} << offset_bits) - 1));
    }
  }

  /// The positions that have moved since the last call.
  std::vector<position> take_moved() {
    std::vector<position> moved;
    for (auto& [partition, each] : stays_) {
      if (each.told != each.ledger.position()) {
        each.told = each.ledger.position();
        moved.push_back({partition, static_cast<std::int64_t>(each.told)});
      }
    }
    return moved;
  }

  void forget(std::int32_t partition) {
    if (const auto gone = stays_.extract(partition)) {
      partitions_.erase(gone.mapped().number);
    }
  }

private:
  /// Enough for a million messages a second in one partition for eight years.
  static constexpr unsigned offset_bits = 48;

  struct stay {
    std::uint16_t number;
    offset_ledger ledger;
    std::uint64_t next;
    std::uint64_t told;
  };

  std::map<std::int32_t, stay> stays_;
  std::map<std::uint16_t, std::int32_t> partitions_;
  std::uint16_t last_number_ = 0;
};

} // namespace weir::messaging::detail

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
    if (last_ == nullptr || partition != last_partition_ || offset < last_->next) {
      last_ = &stay_for(partition, offset);
      last_partition_ = partition;
    }
    stay& current = *last_;
    if (offset > current.next) { // Compaction and transactions leave gaps.
      current.ledger.ack(current.next, offset);
    }
    current.next = offset + 1;
    return std::uint64_t{current.number} << offset_bits | offset;
  }

  void ack(std::uint64_t first, std::uint64_t end) {
    const auto found = partitions_.find(static_cast<std::uint16_t>(first >> offset_bits));
    if (found != partitions_.end()) {
      const std::uint64_t offset = first & ((std::uint64_t{1} << offset_bits) - 1);
      stays_.at(found->second).ledger.ack(offset, offset + (end - first));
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
    last_ = nullptr;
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

  stay& stay_for(std::int32_t partition, std::uint64_t offset) {
    // Going back, as after a truncation of the log, begins a new stay.
    if (const auto found = stays_.find(partition);
        found != stays_.end() && offset >= found->second.next) {
      return found->second;
    }
    forget(partition);
    while (partitions_.contains(++last_number_)) {
    }
    partitions_[last_number_] = partition;
    return stays_.emplace(partition, stay{last_number_, offset_ledger{offset}, offset, offset})
        .first->second;
  }

  std::map<std::int32_t, stay> stays_;
  stay* last_ = nullptr; // That of `last_partition_`, since messages come in runs.
  std::int32_t last_partition_ = 0;
  std::map<std::uint16_t, std::int32_t> partitions_;
  std::uint16_t last_number_ = 0;
};

} // namespace weir::messaging::detail

#pragma once

#include <cstdint>
#include <map>

namespace weir::messaging {

/// Finds the position to commit when offsets are acknowledged in any order. It holds one entry for
/// each gap among them.
class offset_ledger {
public:
  explicit offset_ledger(std::uint64_t first = 0) noexcept : position_{first} {}

  /// Marks the offsets from `first` up to, and without, `end`. Each may be marked only once.
  void ack(std::uint64_t first, std::uint64_t end);
  void ack(std::uint64_t offset) { ack(offset, offset + 1); }

  /// The first offset that has not been acknowledged.
  [[nodiscard]] std::uint64_t position() const noexcept { return position_; }

private:
  std::uint64_t position_;
  std::map<std::uint64_t, std::uint64_t> ahead_; // The end of each run, by its first offset.
};

} // namespace weir::messaging

#include "weir/messaging/offset_ledger.hpp"

#include <iterator>

namespace weir::messaging {

void offset_ledger::ack(std::uint64_t first, std::uint64_t end) {
  auto next = ahead_.lower_bound(end);
  if (next != ahead_.end() && next->first == end) {
    end = next->second;
    next = ahead_.erase(next);
  }
  if (first == position_) {
    position_ = end;
  } else if (next != ahead_.begin() && std::prev(next)->second == first) {
    std::prev(next)->second = end;
  } else {
    ahead_.emplace_hint(next, first, end);
  }
}

} // namespace weir::messaging

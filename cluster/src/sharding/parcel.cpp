#include "parcel.hpp"

namespace weir::detail {

void parcel::absorb(parcel& later) {
  items += later.items;
  std::ranges::move(later.questions, std::back_inserter(questions));
  std::ranges::copy(later.runs, std::back_inserter(runs));
  std::ranges::move(later.flushes, std::back_inserter(flushes));
  counted_bytes += later.counted_bytes;
}

parcel take_from(std::span<const context* const> senders, std::deque<parcel>& waiting,
                 std::size_t most_bytes) {
  const auto is_chosen = [&](const parcel::run& each) {
    return std::ranges::binary_search(senders, each.sender);
  };
  parcel taken;
  bool full = false;
  for (parcel& each : waiting) {
    if (full || std::ranges::none_of(each.runs, is_chosen)) {
      continue;
    }
    parcel kept{.flushes = std::move(each.flushes), .counted_bytes = each.counted_bytes};
    std::string_view items = each.items;
    auto question = each.questions.begin();
    for (const parcel::run& run : each.runs) {
      const bool chosen = is_chosen(run);
      full =
          full || (chosen && !taken.items.empty() && taken.items.size() + run.bytes > most_bytes);
      parcel& into = chosen && !full ? taken : kept;
      into.runs.push_back(run);
      into.items += items.substr(0, run.bytes);
      items.remove_prefix(run.bytes);
      for (std::size_t ask = 0; ask < run.asks; ++ask) {
        into.questions.push_back(std::move(*question++));
      }
    }
    each = std::move(kept);
  }
  return taken;
}

} // namespace weir::detail
